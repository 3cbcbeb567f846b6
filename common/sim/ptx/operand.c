#include "common/sim/ptx/operand.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// The symbol table's key for a register range such as %r<9>. It ends in `<`, which no name
// contains.
static const char *range_key(PtxParser *parser, const char *prefix, size_t length) {
    parser->scratch.length = 0;
    text_add_bytes(&parser->scratch, prefix, length);
    text_add_bytes(&parser->scratch, "<", 1);
    return parser->scratch.chars;
}

// registers = ".reg" TYPE WORD ("<" NUMBER ">")? ("," ...)* ";"
void operand_declare_registers(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_DIRECTIVE)
        lexer_fail_expecting(lexer, "the registers' type");
    lexer_advance(lexer);
    if (lexer->kind == TOKEN_DIRECTIVE)
        lexer_fail(lexer, "vector registers are not supported");
    do {
        const char *name = parser_take_word(parser, "a register's name");
        if (lexer_accept(lexer, "<")) {
            int count = lexer_take_count(lexer, "a number of registers", INT_MAX);
            parser_declare(parser, range_key(parser, name, strlen(name)), SYMBOL_REGISTER_RANGE,
                           count);
            lexer_expect(lexer, ">");
        } else {
            parser_declare(parser, name, SYMBOL_REGISTER, -1);
        }
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

// A register of a range is added to the symbol table only when it is used, so a huge range is free.
static PtxSymbol *find_in_range(PtxParser *parser, int scope, const char *word) {
    size_t length = strlen(word);
    while (length > 0 && word[length - 1] >= '0' && word[length - 1] <= '9')
        length--;
    const PtxSymbol *range = symbols_find(&parser->symbols, scope, range_key(parser, word, length));
    if (range == NULL || word[length] == '\0' || strtol(word + length, NULL, 10) >= range->index)
        return NULL;
    return symbols_set(&parser->symbols, scope, word, SYMBOL_REGISTER, -1);
}

static PtxSymbol *find_name(PtxParser *parser, const char *word) {
    PtxSymbol *name = NULL;
    for (int scope = parser->scope; scope >= 0 && !name; scope = parser->outer_scope[scope]) {
        name = symbols_find(&parser->symbols, scope, word);
        if (name == NULL)
            name = find_in_range(parser, scope, word);
    }
    return name;
}

static int register_index(PtxParser *parser, PtxSymbol *name, const char *word) {
    PtxFunction *function = parser_function(parser);
    if (name->index < 0) {
        function->register_names =
            memory_grow(function->register_names, function->register_count, sizeof(char *));
        function->register_names[function->register_count] = word;
        name->index = function->register_count++;
    }
    return name->index;
}

uint64_t operand_read_offset(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    uint64_t offset = 0;
    while (lexer_accept(lexer, "+") || lexer_is(lexer, "-")) {
        PtxOperand number = lexer_take_number(lexer);
        if (number.kind != OPERAND_INTEGER)
            lexer_fail(lexer, "an offset must be a whole number");
        offset += number.value;
    }
    return offset;
}

// Any unknown name with `%` or `.` is taken to be a special register. The decoder checks the name.
static PtxOperand read_name(PtxParser *parser) {
    const char *word = parser_take_word(parser, "an operand");
    PtxSymbol *name = find_name(parser, word);
    PtxOperand operand = {.kind = OPERAND_LABEL, .index = parser->scope, .name = word};
    if (name && name->kind == SYMBOL_REGISTER) {
        operand.kind = OPERAND_REGISTER;
        operand.index = register_index(parser, name, word);
    } else if (name && name->kind == SYMBOL_VARIABLE) {
        operand.kind = OPERAND_VARIABLE;
        operand.index = name->index;
        operand.value = operand_read_offset(parser);
    } else if (name && name->kind == SYMBOL_FUNCTION) {
        operand.kind = OPERAND_FUNCTION;
        operand.index = name->index;
    } else if (word[0] == '%' || strchr(word, '.')) {
        operand = (PtxOperand){.kind = OPERAND_SPECIAL, .name = word};
    }
    return operand;
}

// simple = "_" | number | "!"? WORD offset?
static PtxOperand read_simple(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, "_"))
        return (PtxOperand){.kind = OPERAND_NONE};
    if (lexer_accept(lexer, "WARP_SZ"))
        return (PtxOperand){.kind = OPERAND_INTEGER, .value = 32};
    if (lexer->kind == TOKEN_NUMBER || lexer_is(lexer, "-") || lexer_is(lexer, "~"))
        return lexer_take_number(lexer);
    bool is_negated = lexer_accept(lexer, "!");
    PtxOperand operand = read_name(parser);
    operand.is_negated = is_negated;
    return operand;
}

static PtxOperand list_of(PtxParser *parser, const PtxOperand *items, int count) {
    PtxOperand *copy = arena_copy(&parser->module->arena, items, count * sizeof *items);
    return (PtxOperand){.kind = OPERAND_LIST, .items = copy, .count = count};
}

static PtxOperand read_list(PtxParser *parser, PtxOperand (*read_item)(PtxParser *),
                            const char *closer) {
    PtxLexer *lexer = &parser->lexer;
    PtxOperand items[PTX_MAX_OPERANDS];
    int count = 0;
    for (; !lexer_accept(lexer, closer); count++) {
        if (count > 0 && !lexer_accept(lexer, ","))
            lexer_expect(lexer, closer);
        if (count == PTX_MAX_OPERANDS)
            lexer_fail(lexer, "a list has more than %d operands", PTX_MAX_OPERANDS);
        parser_count_item(parser);
        items[count] = read_item(parser);
    }
    return list_of(parser, items, count);
}

// value = simple | "{" simple ("," simple)* "}"
static PtxOperand read_value(PtxParser *parser) {
    bool is_vector = lexer_accept(&parser->lexer, "{");
    return is_vector ? read_list(parser, read_simple, "}") : read_simple(parser);
}

// address = "[" simple offset? ("," value)* "]"
// Texture, surface and tensor-copy instructions have the commas, for their coordinates.
static PtxOperand read_address(PtxParser *parser) {
    PtxOperand address = read_simple(parser);
    address.value += operand_read_offset(parser);
    address.is_address = true;
    if (!lexer_accept(&parser->lexer, ",")) {
        lexer_expect(&parser->lexer, "]");
        return address;
    }
    PtxOperand rest = read_list(parser, read_value, "]");
    address.items = rest.items;
    address.count = rest.count;
    return address;
}

// operand = address | "(" (simple ("," simple)*)? ")" | value ("|" simple)?
PtxOperand operand_read(PtxParser *parser) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, "["))
        return read_address(parser);
    if (lexer_accept(lexer, "("))
        return read_list(parser, read_simple, ")");
    PtxOperand pair[2] = {read_value(parser)};
    if (!lexer_accept(lexer, "|"))
        return pair[0];
    pair[1] = read_simple(parser);
    return list_of(parser, pair, 2);
}

PtxOperand operand_read_all(PtxParser *parser, const char *closer) {
    return read_list(parser, operand_read, closer);
}

void operand_resolve_labels(PtxParser *parser, PtxOperand *operands, int count) {
    for (PtxOperand *operand = operands; count > 0; operand++, count--) {
        operand_resolve_labels(parser, operand->items, operand->count);
        if (operand->kind != OPERAND_LABEL)
            continue;
        parser_count_item(parser);
        const PtxSymbol *name = parser_find(parser, operand->index, operand->name);
        if (name == NULL || name->kind != SYMBOL_LABEL)
            lexer_fail(&parser->lexer, "`%.100s` is not declared", operand->name);
        operand->index = name->index;
    }
}
