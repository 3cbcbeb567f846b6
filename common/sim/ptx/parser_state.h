// What the files of the reader share while they read one module. Callers need only module.h.
#pragma once

#include "common/sim/ptx/lexer.h"
#include "common/sim/ptx/module.h"
#include "common/sim/ptx/symbol_table.h"

enum {
    PTX_MAX_TEXT_BYTES = 256 << 20,
    PTX_MAX_ITEMS = 1 << 22,       // Names, operands, scopes and .loc directives together.
    PTX_MAX_SOURCE_LINES = 100000, // Different lines that .loc directives name.
    PTX_MAX_NESTING = 64,          // Of braces in a function.
    PTX_MAX_OPERANDS = 256,        // Of one instruction, or in one list.
};

// Scopes above 0 are functions and the blocks inside them. Those below 0 are separate tables.
enum {
    NAMES_OF_MODULE = 0,
    NAMES_OF_FRAMES = -1, // Local variables, which debugging information names from outside.
    NAMES_OF_FILES = -2,
    NAMES_OF_PLACES = -3,
    NAMES_OF_CALL_SITES = -4,
};

typedef struct {
    const char *path;
    bool in_toolkit;
} SourceFile;

typedef struct {
    Scanner scanner;
    PtxModule *module;
    Names names;
    Text scratch;
    int item_count;

    int *outer_scope; // [scope]
    int scope_count;
    int scope;
    int function; // The one being read, or -1.

    SourceFile *files;
    int file_count;
    const PtxLocation *location; // Of the latest .loc that had a line.
    bool is_place_stale;         // A basic block has since begun with line 0.
    int first_unplaced;          // The instructions from here on wait for the next line.

    Text debug_abbreviations, debug_entries;
} Reader;

static inline PtxFunction *reader_function(const Reader *reader) {
    return &reader->module->functions[reader->function];
}

// Call this for anything that the parser stores. It fails if the module has grown too large.
void reader_count_item(Reader *reader);

// Returns a copy of the current word that lives as long as the module, and moves past it.
const char *reader_take_word(Reader *reader, const char *what);
void reader_open_scope(Reader *reader);
void reader_close_scope(Reader *reader);
// Looks in `scope`, then in those around it.
Name *reader_find(Reader *reader, int scope, const char *text);
// Fails if the current scope has that name already.
void reader_declare(Reader *reader, const char *text, NameKind kind, int index);
