#include "common/sim/ptx/parser_state.h"

#include "common/base/memory.h"

// Names that were chosen to collide in the symbol table would otherwise take quadratic time.
#define MAX_LOOKUP_BYTES (UINT64_C(1) << 31)

void parser_count_item(PtxParser *parser) {
    if (++parser->item_count > PTX_MAX_ITEMS || parser->symbols.lookup_bytes > MAX_LOOKUP_BYTES)
        lexer_fail(&parser->lexer, "the module is too large: it has too many names and operands");
}

const char *parser_take_word(PtxParser *parser, const char *what) {
    PtxLexer *lexer = &parser->lexer;
    if (lexer->kind != TOKEN_WORD)
        lexer_fail_expecting(lexer, what);
    parser_count_item(parser);
    char *word = arena_copy(&parser->module->arena, lexer->token.chars, lexer->token.length);
    lexer_advance(lexer);
    return word;
}

void parser_open_scope(PtxParser *parser) {
    parser_count_item(parser);
    parser->outer_scope = memory_grow(parser->outer_scope, parser->scope_count, sizeof(int));
    parser->outer_scope[parser->scope_count] = parser->scope;
    parser->scope = parser->scope_count++;
}

void parser_close_scope(PtxParser *parser) {
    parser->scope = parser->outer_scope[parser->scope];
}

PtxSymbol *parser_find(PtxParser *parser, int scope, const char *text) {
    for (; scope >= 0; scope = parser->outer_scope[scope]) {
        PtxSymbol *name = symbols_find(&parser->symbols, scope, text);
        if (name != NULL)
            return name;
    }
    return NULL;
}

void parser_declare(PtxParser *parser, const char *text, SymbolKind kind, int index) {
    if (symbols_find(&parser->symbols, parser->scope, text))
        lexer_fail(&parser->lexer, "`%.100s` is declared twice", text);
    symbols_set(&parser->symbols, parser->scope, text, kind, index);
}
