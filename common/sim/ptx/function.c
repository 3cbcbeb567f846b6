#include "common/sim/ptx/function.h"

#include <limits.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/ptx/line_info.h"
#include "common/sim/ptx/mangling.h"
#include "common/sim/ptx/operand.h"
#include "common/sim/ptx/variable.h"

// pragma = ".pragma" STRING ("," STRING)* ";"
void function_skip_pragma(PtxLexer *lexer) {
    do {
        if (lexer->kind != TOKEN_STRING)
            lexer_fail_expecting(lexer, "a string");
        lexer_advance(lexer);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

// targets = ".branchtargets" WORD ("," WORD)* ";"
static void read_branch_targets(PtxParser *parser, PtxLabel *label) {
    do {
        const char *name = parser_take_word(parser, "a label");
        label->targets = memory_grow(label->targets, label->target_count, sizeof *label->targets);
        label->targets[label->target_count++] =
            (PtxOperand){.kind = OPERAND_LABEL, .index = parser->scope, .name = name};
    } while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}

// label = WORD ":" (targets | (".callprototype" | ".calltargets") ... ";")?
// Prototypes are skipped: an indirect call is checked against the function that it calls.
static void read_label(PtxParser *parser, const char *name) {
    PtxLexer *lexer = &parser->lexer;
    PtxFunction *function = parser_function(parser);
    parser_declare(parser, name, SYMBOL_LABEL, function->label_count);
    function->labels = memory_grow(function->labels, function->label_count, sizeof(PtxLabel));
    PtxLabel *label = &function->labels[function->label_count++];
    *label = (PtxLabel){.name = name, .instruction = function->instruction_count};
    if (lexer_accept(lexer, ".branchtargets")) {
        read_branch_targets(parser, label);
    } else if (lexer_is(lexer, ".callprototype") || lexer_is(lexer, ".calltargets")) {
        while (lexer->kind != TOKEN_END && !lexer_is(lexer, ";"))
            lexer_advance(lexer);
        lexer_expect(lexer, ";");
    }
}

// PTX allows blanks before a modifier, and hand-written asm has them: "add .s32".
static const char *read_opcode(PtxParser *parser, const char *start) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_DIRECTIVE)
        return start;
    parser->scratch.length = 0;
    text_add_bytes(&parser->scratch, start, strlen(start));
    for (; lexer->kind == TOKEN_DIRECTIVE; lexer_advance(lexer))
        text_add_bytes(&parser->scratch, lexer->token.chars, lexer->token.length);
    return arena_copy(&parser->module->arena, parser->scratch.chars, parser->scratch.length);
}

// instruction = ("@" "!"? WORD)? OPCODE (operand ("," operand)*)? ";"
static void read_instruction_or_label(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    PtxInstruction instruction = {.ptx_line = lexer->line};
    if (lexer_accept(lexer, "@")) {
        instruction.guard = operand_read(parser);
        if (instruction.guard.kind != OPERAND_REGISTER || instruction.guard.is_address)
            lexer_fail(lexer, "a guard must be a declared predicate");
    }
    const char *word = parser_take_word(parser, "an instruction");
    if (instruction.guard.kind == OPERAND_NONE && lexer_accept(lexer, ":")) {
        read_label(parser, word);
        return;
    }
    instruction.opcode = read_opcode(parser, word);
    PtxOperand operands = operand_read_all(parser, ";");
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    PtxFunction *function = parser_function(parser);
    function->instructions =
        memory_grow(function->instructions, function->instruction_count, sizeof instruction);
    function->instructions[function->instruction_count++] = instruction;
    line_info_label_instruction(parser);
}

// block = "{" (block | location | registers | variables | pragma | label | instruction)* "}"
static void read_block(PtxParser *parser, int depth) {
    PtxLexer *lexer = &parser->lexer;
    if (depth > PTX_MAX_NESTING)
        lexer_fail(lexer, "braces are nested more than %d deep", PTX_MAX_NESTING);
    parser_open_scope(parser);
    while (!lexer_accept(lexer, "}")) {
        if (lexer_accept(lexer, "{"))
            read_block(parser, depth + 1);
        else if (lexer_accept(lexer, ".loc"))
            line_info_read_loc(parser);
        else if (lexer_accept(lexer, ".reg"))
            operand_declare_registers(parser);
        else if (lexer_accept(lexer, ".pragma"))
            function_skip_pragma(lexer);
        else if (variable_is_next(parser))
            variable_read(parser, false);
        else if (!lexer_accept(lexer, ";"))
            read_instruction_or_label(parser);
    }
    parser_close_scope(parser);
}

static void resolve_labels(PtxParser *parser) {
    PtxFunction *function = parser_function(parser);
    int line = parser->lexer.line;
    for (int i = 0; i < function->label_count; i++)
        operand_resolve_labels(parser, function->labels[i].targets,
                               function->labels[i].target_count);
    for (int i = 0; i < function->instruction_count; i++) {
        PtxInstruction *instruction = &function->instructions[i];
        parser->lexer.line = instruction->ptx_line; // An error should name the line of the use.
        operand_resolve_labels(parser, instruction->operands, instruction->operand_count);
    }
    parser->lexer.line = line;
}

// parameters = ("(" (parameter ("," parameter)*)? ")")?
static int read_parameters(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (!lexer_accept(lexer, "(") || lexer_accept(lexer, ")"))
        return 0;
    int count = 0;
    do {
        variable_read_parameter(parser);
        count++;
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
    return count;
}

// Returns the product of up to three sizes, or 1 if there are none.
static int read_sizes(PtxLexer *lexer) {
    uint64_t product = 1;
    while (lexer->kind == TOKEN_NUMBER) {
        product *= lexer_take_count(lexer, "a size", INT_MAX);
        product = product < INT_MAX ? product : INT_MAX;
        lexer_accept(lexer, ",");
    }
    return product;
}

static void read_cluster_size(PtxLexer *lexer, PtxFunction *header) {
    for (int axis = 0; axis < 3; axis++) {
        bool is_given = axis == 0 || lexer_accept(lexer, ",");
        header->cluster_size[axis] = is_given ? lexer_take_count(lexer, "a size", UINT8_MAX) : 1;
    }
}

// tuning = (DIRECTIVE (NUMBER ("," NUMBER)*)? | pragma)*
static void read_tuning(PtxLexer *lexer, PtxFunction *header) {
    static const char *const hints[] = {".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn"};
    while (lexer->kind == TOKEN_DIRECTIVE) {
        size_t hint = 0;
        while (hint < COUNT_OF(hints) && !lexer_accept(lexer, hints[hint]))
            hint++;
        if (hint < COUNT_OF(hints))
            read_sizes(lexer);
        else if (lexer_accept(lexer, ".maxntid") || lexer_accept(lexer, ".reqntid"))
            header->max_threads = read_sizes(lexer);
        else if (lexer_accept(lexer, ".reqnctapercluster"))
            read_cluster_size(lexer, header);
        else if (lexer_accept(lexer, ".explicitcluster"))
            header->needs_cluster = true;
        else if (lexer_accept(lexer, ".maxclusterrank"))
            header->max_cluster_size = read_sizes(lexer);
        else if (lexer_accept(lexer, ".pragma"))
            function_skip_pragma(lexer);
        else
            lexer_fail(lexer, "%.60s is not supported on a function", lexer->token.chars);
    }
}

// Returns the function's index. A function that was declared earlier keeps its index, because calls
// may already refer to it.
static int function_named(PtxParser *parser, const char *word) {
    PtxModule *module = parser->module;
    const PtxSymbol *name = symbols_find(&parser->symbols, SCOPE_OF_MODULE, word);
    if (name && name->kind != SYMBOL_FUNCTION)
        lexer_fail(&parser->lexer, "`%.100s` is declared twice", word);
    if (name)
        return name->index;
    module->functions = memory_grow(module->functions, module->function_count, sizeof(PtxFunction));
    symbols_set(&parser->symbols, SCOPE_OF_MODULE, word, SYMBOL_FUNCTION, module->function_count);
    return module->function_count++;
}

// header = parameters WORD parameters tuning, where the first parameters are the results
static PtxFunction read_header(PtxParser *parser, bool is_kernel) {
    PtxModule *module = parser->module;
    PtxFunction header = {.is_kernel = is_kernel, .location = module->locations[0]};
    parser->function = module->function_count; // A temporary value, until we have its name.
    header.first_result = module->variable_count;
    header.result_count = is_kernel ? 0 : read_parameters(parser);
    header.name = parser_take_word(parser, "a function's name");
    header.source_name = mangling_source_name(&module->arena, header.name);
    parser->function = function_named(parser, header.name);
    for (int i = header.first_result; i < module->variable_count; i++)
        module->variables[i].function = parser->function;
    header.first_parameter = module->variable_count;
    header.parameter_count = read_parameters(parser);
    read_tuning(&parser->lexer, &header);
    return header;
}

// When a function is declared twice, only one header is kept. The parameters of the other get size
// 0, so that they use no space in the function's frame.
static void discard_header(PtxModule *module, const PtxFunction *header) {
    for (int i = 0; i < header->result_count + header->parameter_count; i++)
        module->variables[header->first_result + i].bytes = 0;
}

// function = (".entry" | ".func") header (";" | block)
void function_read(PtxParser *parser, bool is_kernel) {
    PtxLexer *lexer = &parser->lexer;
    parser_open_scope(parser);
    PtxFunction header = read_header(parser, is_kernel);
    PtxFunction *function = parser_function(parser);
    if (function->is_defined && !lexer_is(lexer, ";"))
        lexer_fail(lexer, "`%.100s` is defined twice", header.name);
    discard_header(parser->module, function->is_defined ? &header : function);
    if (!function->is_defined)
        *function = header;
    if (!lexer_accept(lexer, ";")) {
        lexer_expect(lexer, "{");
        function->is_defined = true;
        line_info_start_function(parser);
        read_block(parser, 1);
        resolve_labels(parser);
    }
    parser_close_scope(parser);
    parser->function = -1;
}
