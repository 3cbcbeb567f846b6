#include "common/sim/ptx/debug_info.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/ptx/dwarf.h"

// datum = number | (WORD | DIRECTIVE) (("+" | "-") (NUMBER | WORD))?
// A frame's "address" is its index among the variables plus one. Every other address is 0.
static uint64_t read_datum(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (scanner->kind != TOKEN_WORD && scanner->kind != TOKEN_DIRECTIVE)
        return scanner_take_number(scanner).value;
    reader_count_item(reader);
    const Name *frame = names_find(&reader->names, NAMES_OF_FRAMES, scanner->token.chars);
    scanner_advance(scanner);
    if (!scanner_accept(scanner, "+") && !scanner_accept(scanner, "-"))
        return frame ? frame->index + 1 : 0;
    scanner_advance(scanner);
    return 0;
}

// data = (".b8" | ".b16" | ".b32" | ".b64") datum ("," datum)*
static void read_data(Reader *reader, Text *bytes) {
    Scanner *scanner = &reader->scanner;
    PtxType type = {0};
    if (scanner->kind == TOKEN_DIRECTIVE)
        type = ptx_type_named(scanner->token.chars + 1, scanner->token.length - 1);
    if (type.kind != TYPE_BITS || type.bits > 64)
        scanner_fail_expecting(scanner, "a section's data");
    scanner_advance(scanner);
    do {
        uint64_t value = read_datum(reader);
        if (bytes != NULL) // Like PTX, the machines that we run on put the low byte first.
            text_add_bytes(bytes, (const char *)&value, type.bits / 8);
    } while (scanner_accept(scanner, ","));
}

// section = ".section" DIRECTIVE "{" (WORD ":" | data)* "}"
void frames_read_section(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    Text *bytes = scanner_is(scanner, ".debug_info")     ? &reader->debug_entries
                  : scanner_is(scanner, ".debug_abbrev") ? &reader->debug_abbreviations
                                                         : NULL;
    scanner_advance(scanner);
    scanner_expect(scanner, "{");
    while (!scanner_accept(scanner, "}")) {
        if (scanner->kind == TOKEN_WORD) {
            scanner_advance(scanner);
            scanner_expect(scanner, ":");
        } else {
            read_data(reader, bytes);
        }
    }
}

static void add_part(void *context, const DwarfVariable *found) {
    PtxModule *module = context;
    if (found->base == 0 || found->base > (uint64_t)module->variable_count)
        return;
    PtxVariable *frame = &module->variables[found->base - 1];
    if (frame->space != SPACE_LOCAL || found->offset >= frame->bytes ||
        found->bytes > frame->bytes - found->offset)
        return;
    enum { LONGEST_NAME = 200 };
    char *name = arena_copy_printable(&module->arena, found->name, LONGEST_NAME);
    frame->parts = memory_grow(frame->parts, frame->part_count, sizeof *frame->parts);
    frame->parts[frame->part_count++] = (PtxPart){name, found->offset, found->bytes};
}

static int by_offset(const void *left, const void *right) {
    const PtxPart *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset ? 1 : -1) : strcmp(a->name, b->name);
}

// Variables that are never alive together may share room. They become one part, as we cannot tell
// which of them an access means.
static void sort_parts(PtxVariable *frame) {
    qsort(frame->parts, frame->part_count, sizeof *frame->parts, by_offset);
    PtxPart *last = frame->parts;
    for (const PtxPart *part = last + 1; part < frame->parts + frame->part_count; part++) {
        if (part->offset >= last->offset + last->bytes)
            *++last = *part;
        else if (part->offset + part->bytes > last->offset + last->bytes)
            last->bytes = part->offset + part->bytes - last->offset;
    }
    frame->part_count = last - frame->parts + 1;
}

void frames_find_parts(Reader *reader) {
    PtxModule *module = reader->module;
    dwarf_find_variables(&reader->debug_abbreviations, &reader->debug_entries, add_part, module);
    for (int i = 0; i < module->variable_count; i++)
        if (module->variables[i].part_count > 0)
            sort_parts(&module->variables[i]);
}
