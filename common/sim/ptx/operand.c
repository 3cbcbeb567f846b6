#include "common/sim/ptx/operand.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// The name under which the range with this prefix is kept. No word has a `<` in it.
static const char *range_key(Reader *reader, const char *prefix, size_t length) {
    reader->scratch.length = 0;
    text_add_bytes(&reader->scratch, prefix, length);
    text_add_bytes(&reader->scratch, "<", 1);
    return reader->scratch.chars;
}

// registers = ".reg" TYPE WORD ("<" NUMBER ">")? ("," ...)* ";"
void operand_declare_registers(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (scanner->kind != TOKEN_DIRECTIVE)
        scanner_fail_expecting(scanner, "the registers' type");
    scanner_advance(scanner);
    if (scanner->kind == TOKEN_DIRECTIVE)
        scanner_fail(scanner, "vector registers are not supported");
    do {
        const char *name = reader_take_word(reader, "a register's name");
        if (scanner_accept(scanner, "<")) {
            int count = scanner_take_count(scanner, "a number of registers", INT_MAX);
            reader_declare(reader, range_key(reader, name, strlen(name)), NAME_REGISTER_RANGE,
                           count);
            scanner_expect(scanner, ">");
        } else {
            reader_declare(reader, name, NAME_REGISTER, -1);
        }
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ";");
}

// A register of a range enters the table only when it is used, so a huge range costs nothing.
static Name *find_in_range(Reader *reader, int scope, const char *word) {
    size_t length = strlen(word);
    while (length > 0 && word[length - 1] >= '0' && word[length - 1] <= '9')
        length--;
    const Name *range = names_find(&reader->names, scope, range_key(reader, word, length));
    if (range == NULL || word[length] == '\0' || strtol(word + length, NULL, 10) >= range->index)
        return NULL;
    return names_set(&reader->names, scope, word, NAME_REGISTER, -1);
}

static Name *find_name(Reader *reader, const char *word) {
    Name *name = NULL;
    for (int scope = reader->scope; scope >= 0 && !name; scope = reader->outer_scope[scope]) {
        name = names_find(&reader->names, scope, word);
        if (name == NULL)
            name = find_in_range(reader, scope, word);
    }
    return name;
}

static int register_index(Reader *reader, Name *name, const char *word) {
    PtxFunction *function = reader_function(reader);
    if (name->index < 0) {
        function->register_names =
            memory_grow(function->register_names, function->register_count, sizeof(char *));
        function->register_names[function->register_count] = word;
        name->index = function->register_count++;
    }
    return name->index;
}

uint64_t operand_read_offset(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    uint64_t offset = 0;
    while (scanner_accept(scanner, "+") || scanner_is(scanner, "-")) {
        PtxOperand number = scanner_take_number(scanner);
        if (number.kind != OPERAND_INTEGER)
            scanner_fail(scanner, "an offset must be a whole number");
        offset += number.value;
    }
    return offset;
}

// Which special registers exist is the interpreter's business: it refuses others by name.
static PtxOperand read_name(Reader *reader) {
    const char *word = reader_take_word(reader, "an operand");
    Name *name = find_name(reader, word);
    PtxOperand operand = {.kind = OPERAND_LABEL, .index = reader->scope, .name = word};
    if (name && name->kind == NAME_REGISTER) {
        operand.kind = OPERAND_REGISTER;
        operand.index = register_index(reader, name, word);
    } else if (name && name->kind == NAME_VARIABLE) {
        operand.kind = OPERAND_VARIABLE;
        operand.index = name->index;
        operand.value = operand_read_offset(reader);
    } else if (name && name->kind == NAME_FUNCTION) {
        operand.kind = OPERAND_FUNCTION;
        operand.index = name->index;
    } else if (word[0] == '%' || strchr(word, '.')) {
        operand = (PtxOperand){.kind = OPERAND_SPECIAL, .name = word};
    }
    return operand;
}

// simple = "_" | number | "!"? WORD offset?
static PtxOperand read_simple(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (scanner_accept(scanner, "_"))
        return (PtxOperand){.kind = OPERAND_NONE};
    if (scanner_accept(scanner, "WARP_SZ"))
        return (PtxOperand){.kind = OPERAND_INTEGER, .value = 32};
    if (scanner->kind == TOKEN_NUMBER || scanner_is(scanner, "-") || scanner_is(scanner, "~"))
        return scanner_take_number(scanner);
    bool is_negated = scanner_accept(scanner, "!");
    PtxOperand operand = read_name(reader);
    operand.is_negated = is_negated;
    return operand;
}

static PtxOperand list_of(Reader *reader, const PtxOperand *items, int count) {
    PtxOperand *copy = arena_copy(&reader->module->arena, items, count * sizeof *items);
    return (PtxOperand){.kind = OPERAND_LIST, .items = copy, .count = count};
}

static PtxOperand read_list(Reader *reader, PtxOperand (*read_item)(Reader *), const char *closer) {
    Scanner *scanner = &reader->scanner;
    PtxOperand items[PTX_MAX_OPERANDS];
    int count = 0;
    for (; !scanner_accept(scanner, closer); count++) {
        if (count > 0 && !scanner_accept(scanner, ","))
            scanner_expect(scanner, closer);
        if (count == PTX_MAX_OPERANDS)
            scanner_fail(scanner, "a list has more than %d operands", PTX_MAX_OPERANDS);
        reader_count_item(reader);
        items[count] = read_item(reader);
    }
    return list_of(reader, items, count);
}

// value = simple | "{" simple ("," simple)* "}"
static PtxOperand read_value(Reader *reader) {
    bool is_vector = scanner_accept(&reader->scanner, "{");
    return is_vector ? read_list(reader, read_simple, "}") : read_simple(reader);
}

// address = "[" simple offset? ("," value)* "]"
// Only textures and surfaces have the commas. Their coordinates are dropped, as nothing runs them.
static PtxOperand read_address(Reader *reader) {
    PtxOperand address = read_simple(reader);
    address.value += operand_read_offset(reader);
    address.is_address = true;
    while (scanner_accept(&reader->scanner, ","))
        read_value(reader);
    scanner_expect(&reader->scanner, "]");
    return address;
}

// operand = address | "(" (simple ("," simple)*)? ")" | value ("|" simple)?
PtxOperand operand_read(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    if (scanner_accept(scanner, "["))
        return read_address(reader);
    if (scanner_accept(scanner, "("))
        return read_list(reader, read_simple, ")");
    PtxOperand pair[2] = {read_value(reader)};
    if (!scanner_accept(scanner, "|"))
        return pair[0];
    pair[1] = read_simple(reader);
    return list_of(reader, pair, 2);
}

PtxOperand operand_read_all(Reader *reader, const char *closer) {
    return read_list(reader, operand_read, closer);
}

void operand_resolve_labels(Reader *reader, PtxOperand *operands, int count) {
    for (PtxOperand *operand = operands; count > 0; operand++, count--) {
        operand_resolve_labels(reader, operand->items, operand->count);
        if (operand->kind != OPERAND_LABEL)
            continue;
        reader_count_item(reader);
        const Name *name = reader_find(reader, operand->index, operand->name);
        if (name == NULL || name->kind != NAME_LABEL)
            scanner_fail(&reader->scanner, "`%.100s` is not declared", operand->name);
        operand->index = name->index;
    }
}
