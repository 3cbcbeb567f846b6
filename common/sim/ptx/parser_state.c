#include "common/sim/ptx/parser_state.h"

#include "common/base/memory.h"

// Names that were chosen to collide in the symbol table would otherwise take quadratic time.
#define MAX_LOOKUP_BYTES (UINT64_C(1) << 31)

void reader_count_item(Reader *reader) {
    if (++reader->item_count > PTX_MAX_ITEMS || reader->names.lookup_bytes > MAX_LOOKUP_BYTES)
        scanner_fail(&reader->scanner,
                     "the module is too large: it has too many names and operands");
}

const char *reader_take_word(Reader *reader, const char *what) {
    Scanner *scanner = &reader->scanner;
    if (scanner->kind != TOKEN_WORD)
        scanner_fail_expecting(scanner, what);
    reader_count_item(reader);
    char *word = arena_copy(&reader->module->arena, scanner->token.chars, scanner->token.length);
    scanner_advance(scanner);
    return word;
}

void reader_open_scope(Reader *reader) {
    reader_count_item(reader);
    reader->outer_scope = memory_grow(reader->outer_scope, reader->scope_count, sizeof(int));
    reader->outer_scope[reader->scope_count] = reader->scope;
    reader->scope = reader->scope_count++;
}

void reader_close_scope(Reader *reader) {
    reader->scope = reader->outer_scope[reader->scope];
}

Name *reader_find(Reader *reader, int scope, const char *text) {
    for (; scope >= 0; scope = reader->outer_scope[scope]) {
        Name *name = names_find(&reader->names, scope, text);
        if (name != NULL)
            return name;
    }
    return NULL;
}

void reader_declare(Reader *reader, const char *text, NameKind kind, int index) {
    if (names_find(&reader->names, reader->scope, text))
        scanner_fail(&reader->scanner, "`%.100s` is declared twice", text);
    names_set(&reader->names, reader->scope, text, kind, index);
}
