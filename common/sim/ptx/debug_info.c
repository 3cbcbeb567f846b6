#include "common/sim/ptx/debug_info.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/ptx/dwarf.h"

// datum = number | (WORD | DIRECTIVE) (("+" | "-") (NUMBER | WORD))?
// A frame's "address" is its index among the variables plus one. Every other address is 0.
static uint64_t read_datum(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_WORD && lexer->kind != TOKEN_DIRECTIVE)
        return lexer_take_number(lexer).value;
    parser_count_item(parser);
    const PtxSymbol *frame = symbols_find(&parser->symbols, SCOPE_OF_FRAMES, lexer->token.chars);
    lexer_advance(lexer);
    if (!lexer_accept(lexer, "+") && !lexer_accept(lexer, "-"))
        return frame ? frame->index + 1 : 0;
    lexer_advance(lexer);
    return 0;
}

// data = (".b8" | ".b16" | ".b32" | ".b64") datum ("," datum)*
static void read_data(PtxParser *parser, Text *bytes) {
    PtxLexer *lexer = &parser->lexer;
    PtxType type = {0};
    if (lexer->kind == TOKEN_DIRECTIVE)
        type = ptx_type_named(lexer->token.chars + 1, lexer->token.length - 1);
    if (type.kind != TYPE_BITS || type.bits > 64)
        lexer_fail_expecting(lexer, "a section's data");
    lexer_advance(lexer);
    do {
        uint64_t value = read_datum(parser);
        if (bytes != NULL) // PTX and all supported CPUs are little-endian.
            text_add_bytes(bytes, (const char *)&value, type.bits / 8);
    } while (lexer_accept(lexer, ","));
}

// section = ".section" DIRECTIVE "{" (WORD ":" | data)* "}"
void debug_info_read_section(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    Text *bytes = lexer_is(lexer, ".debug_info")     ? &parser->debug_entries
                  : lexer_is(lexer, ".debug_abbrev") ? &parser->debug_abbreviations
                                                     : NULL;
    lexer_advance(lexer);
    lexer_expect(lexer, "{");
    while (!lexer_accept(lexer, "}")) {
        if (lexer->kind == TOKEN_WORD) {
            lexer_advance(lexer);
            lexer_expect(lexer, ":");
        } else {
            read_data(parser, bytes);
        }
    }
}

static void add_frame_variable(void *context, const DwarfVariable *found) {
    PtxModule *module = context;
    if (found->base == 0 || found->base > (uint64_t)module->variable_count)
        return;
    PtxVariable *frame = &module->variables[found->base - 1];
    if (frame->space != SPACE_LOCAL || found->offset >= frame->bytes ||
        found->bytes > frame->bytes - found->offset)
        return;
    enum { MAX_NAME_BYTES = 200 };
    char *name = arena_copy_printable(&module->arena, found->name, MAX_NAME_BYTES);
    frame->frame_variables = memory_grow(frame->frame_variables, frame->frame_variable_count,
                                         sizeof *frame->frame_variables);
    frame->frame_variables[frame->frame_variable_count++] =
        (PtxFrameVariable){name, found->offset, found->bytes};
}

static int by_offset(const void *left, const void *right) {
    const PtxFrameVariable *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset ? 1 : -1) : strcmp(a->name, b->name);
}

// Variables that are never live at the same time may have the same offset. We merge overlapping
// variables into one, because we cannot tell which of them an access refers to.
static void sort_frame_variables(PtxVariable *frame) {
    qsort(frame->frame_variables, frame->frame_variable_count, sizeof *frame->frame_variables,
          by_offset);
    PtxFrameVariable *last = frame->frame_variables;
    for (const PtxFrameVariable *variable = last + 1;
         variable < frame->frame_variables + frame->frame_variable_count; variable++) {
        if (variable->offset >= last->offset + last->bytes)
            *++last = *variable;
        else if (variable->offset + variable->bytes > last->offset + last->bytes)
            last->bytes = variable->offset + variable->bytes - last->offset;
    }
    frame->frame_variable_count = last - frame->frame_variables + 1;
}

void debug_info_find_variables(PtxParser *parser) {
    PtxModule *module = parser->module;
    dwarf_find_variables(&parser->debug_abbreviations, &parser->debug_entries, add_frame_variable,
                         module);
    for (int i = 0; i < module->variable_count; i++)
        if (module->variables[i].frame_variable_count > 0)
            sort_frame_variables(&module->variables[i]);
}
