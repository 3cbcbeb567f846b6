#include "common/sim/ptx/function.h"

#include <limits.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/ptx/line_info.h"
#include "common/sim/ptx/mangling.h"
#include "common/sim/ptx/operand.h"
#include "common/sim/ptx/variable.h"

// pragma = ".pragma" STRING ("," STRING)* ";"
void function_skip_pragma(Scanner *scanner) {
    do {
        if (scanner->kind != TOKEN_STRING)
            scanner_fail_expecting(scanner, "a string");
        scanner_advance(scanner);
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ";");
}

// targets = ".branchtargets" WORD ("," WORD)* ";"
static void read_branch_targets(Reader *reader, PtxLabel *label) {
    do {
        const char *name = reader_take_word(reader, "a label");
        label->targets = memory_grow(label->targets, label->target_count, sizeof *label->targets);
        label->targets[label->target_count++] =
            (PtxOperand){.kind = OPERAND_LABEL, .index = reader->scope, .name = name};
    } while (scanner_accept(&reader->scanner, ","));
    scanner_expect(&reader->scanner, ";");
}

// label = WORD ":" (targets | (".callprototype" | ".calltargets") ... ";")?
// An indirect call needs no prototype here, as the function that it reaches describes itself.
static void read_label(Reader *reader, const char *name) {
    Scanner *scanner = &reader->scanner;
    PtxFunction *function = reader_function(reader);
    reader_declare(reader, name, NAME_LABEL, function->label_count);
    function->labels = memory_grow(function->labels, function->label_count, sizeof(PtxLabel));
    PtxLabel *label = &function->labels[function->label_count++];
    *label = (PtxLabel){.name = name, .instruction = function->instruction_count};
    if (scanner_accept(scanner, ".branchtargets")) {
        read_branch_targets(reader, label);
    } else if (scanner_is(scanner, ".callprototype") || scanner_is(scanner, ".calltargets")) {
        while (scanner->kind != TOKEN_END && !scanner_is(scanner, ";"))
            scanner_advance(scanner);
        scanner_expect(scanner, ";");
    }
}

// PTX allows blanks before a modifier, and hand-written asm has them: "add .s32".
static const char *read_opcode(Reader *reader, const char *start) {
    Scanner *scanner = &reader->scanner;
    if (scanner->kind != TOKEN_DIRECTIVE)
        return start;
    reader->scratch.length = 0;
    text_add_bytes(&reader->scratch, start, strlen(start));
    for (; scanner->kind == TOKEN_DIRECTIVE; scanner_advance(scanner))
        text_add_bytes(&reader->scratch, scanner->token.chars, scanner->token.length);
    return arena_copy(&reader->module->arena, reader->scratch.chars, reader->scratch.length);
}

// instruction = ("@" "!"? WORD)? OPCODE (operand ("," operand)*)? ";"
static void read_instruction_or_label(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    PtxInstruction instruction = {.ptx_line = scanner->line};
    if (scanner_accept(scanner, "@")) {
        instruction.guard = operand_read(reader);
        if (instruction.guard.kind != OPERAND_REGISTER || instruction.guard.is_address)
            scanner_fail(scanner, "a guard must be a declared predicate");
    }
    const char *word = reader_take_word(reader, "an instruction");
    if (instruction.guard.kind == OPERAND_NONE && scanner_accept(scanner, ":")) {
        read_label(reader, word);
        return;
    }
    instruction.opcode = read_opcode(reader, word);
    PtxOperand operands = operand_read_all(reader, ";");
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    PtxFunction *function = reader_function(reader);
    function->instructions =
        memory_grow(function->instructions, function->instruction_count, sizeof instruction);
    function->instructions[function->instruction_count++] = instruction;
    place_instruction(reader);
}

// block = "{" (block | location | registers | variables | pragma | label | instruction)* "}"
static void read_block(Reader *reader, int depth) {
    Scanner *scanner = &reader->scanner;
    if (depth > PTX_MAX_NESTING)
        scanner_fail(scanner, "braces are nested more than %d deep", PTX_MAX_NESTING);
    reader_open_scope(reader);
    while (!scanner_accept(scanner, "}")) {
        if (scanner_accept(scanner, "{"))
            read_block(reader, depth + 1);
        else if (scanner_accept(scanner, ".loc"))
            place_read_location(reader);
        else if (scanner_accept(scanner, ".reg"))
            operand_declare_registers(reader);
        else if (scanner_accept(scanner, ".pragma"))
            function_skip_pragma(scanner);
        else if (variable_is_next(reader))
            variable_read(reader, false);
        else if (!scanner_accept(scanner, ";"))
            read_instruction_or_label(reader);
    }
    reader_close_scope(reader);
}

static void resolve_labels(Reader *reader) {
    PtxFunction *function = reader_function(reader);
    int line = reader->scanner.line;
    for (int i = 0; i < function->label_count; i++)
        operand_resolve_labels(reader, function->labels[i].targets,
                               function->labels[i].target_count);
    for (int i = 0; i < function->instruction_count; i++) {
        PtxInstruction *instruction = &function->instructions[i];
        reader->scanner.line = instruction->ptx_line; // An error should name the line of the use.
        operand_resolve_labels(reader, instruction->operands, instruction->operand_count);
    }
    reader->scanner.line = line;
}

// parameters = ("(" (parameter ("," parameter)*)? ")")?
static int read_parameters(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (!scanner_accept(scanner, "(") || scanner_accept(scanner, ")"))
        return 0;
    int count = 0;
    do {
        variable_read_parameter(reader);
        count++;
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ")");
    return count;
}

// Returns the product of up to three sizes, or 1 if there are none.
static int read_sizes(Scanner *scanner) {
    uint64_t product = 1;
    while (scanner->kind == TOKEN_NUMBER) {
        product *= scanner_take_count(scanner, "a size", INT_MAX);
        product = product < INT_MAX ? product : INT_MAX;
        scanner_accept(scanner, ",");
    }
    return product;
}

// tuning = (DIRECTIVE (NUMBER ("," NUMBER)*)? | pragma)*
static int read_max_threads(Scanner *scanner) {
    static const char *const hints[] = {".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn"};
    int max_threads = 0;
    while (scanner->kind == TOKEN_DIRECTIVE) {
        size_t hint = 0;
        while (hint < COUNT_OF(hints) && !scanner_accept(scanner, hints[hint]))
            hint++;
        if (hint < COUNT_OF(hints))
            read_sizes(scanner);
        else if (scanner_accept(scanner, ".maxntid") || scanner_accept(scanner, ".reqntid"))
            max_threads = read_sizes(scanner);
        else if (scanner_accept(scanner, ".pragma"))
            function_skip_pragma(scanner);
        else
            scanner_fail(scanner, "%.60s is not supported on a function", scanner->token.chars);
    }
    return max_threads;
}

// A function that was declared earlier keeps its index, which calls may already hold.
static int function_named(Reader *reader, const char *word) {
    PtxModule *module = reader->module;
    const Name *name = names_find(&reader->names, NAMES_OF_MODULE, word);
    if (name && name->kind != NAME_FUNCTION)
        scanner_fail(&reader->scanner, "`%.100s` is declared twice", word);
    if (name)
        return name->index;
    module->functions = memory_grow(module->functions, module->function_count, sizeof(PtxFunction));
    names_set(&reader->names, NAMES_OF_MODULE, word, NAME_FUNCTION, module->function_count);
    return module->function_count++;
}

// header = parameters WORD parameters tuning, where the first parameters are the results
static PtxFunction read_header(Reader *reader, bool is_kernel) {
    PtxModule *module = reader->module;
    PtxFunction header = {.is_kernel = is_kernel, .location = module->locations[0]};
    reader->function = module->function_count; // Until its name tells us which it is.
    header.first_result = module->variable_count;
    header.result_count = is_kernel ? 0 : read_parameters(reader);
    header.name = reader_take_word(reader, "a function's name");
    header.source_name = mangling_source_name(&module->arena, header.name);
    reader->function = function_named(reader, header.name);
    for (int i = header.first_result; i < module->variable_count; i++)
        module->variables[i].function = reader->function;
    header.first_parameter = module->variable_count;
    header.parameter_count = read_parameters(reader);
    header.max_threads = read_max_threads(&reader->scanner);
    return header;
}

// The variables of a header that another one replaces are of no use to anyone. They are left with
// no size, so that they take no room in the function's frame.
static void retire_header(PtxModule *module, const PtxFunction *header) {
    for (int i = 0; i < header->result_count + header->parameter_count; i++)
        module->variables[header->first_result + i].bytes = 0;
}

// function = (".entry" | ".func") header (";" | block)
void function_read(Reader *reader, bool is_kernel) {
    Scanner *scanner = &reader->scanner;
    reader_open_scope(reader);
    PtxFunction header = read_header(reader, is_kernel);
    PtxFunction *function = reader_function(reader);
    if (function->is_defined && !scanner_is(scanner, ";"))
        scanner_fail(scanner, "`%.100s` is defined twice", header.name);
    retire_header(reader->module, function->is_defined ? &header : function);
    if (!function->is_defined)
        *function = header;
    if (!scanner_accept(scanner, ";")) {
        scanner_expect(scanner, "{");
        function->is_defined = true;
        place_start_function(reader);
        read_block(reader, 1);
        resolve_labels(reader);
    }
    reader_close_scope(reader);
    reader->function = -1;
}
