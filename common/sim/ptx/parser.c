#include "common/sim/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/ptx/debug_info.h"
#include "common/sim/ptx/function.h"
#include "common/sim/ptx/line_info.h"
#include "common/sim/ptx/variable.h"

// header = ".version" NUMBER ".target" WORD ("," WORD)* ".address_size" "64"
static void read_header(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    scanner_expect(scanner, ".version");
    scanner_take_number(scanner);
    scanner_expect(scanner, ".target");
    do {
        const char *word = reader_take_word(reader, "a target");
        if (text_starts_with(word, "sm_"))
            reader->module->target = (int)strtol(word + strlen("sm_"), NULL, 10);
        reader->module->is_debug |= strcmp(word, "debug") == 0;
    } while (scanner_accept(scanner, ","));
    scanner_expect(scanner, ".address_size");
    scanner_expect(scanner, "64");
}

// declaration = (".extern" | ".visible" | ".weak" | ".common")? (function | variables)
static void read_declaration(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    bool is_extern = scanner_accept(scanner, ".extern");
    if (scanner_is(scanner, ".visible") || scanner_is(scanner, ".weak") ||
        scanner_is(scanner, ".common"))
        scanner_advance(scanner);
    if (scanner_accept(scanner, ".entry"))
        function_read(reader, true);
    else if (scanner_accept(scanner, ".func"))
        function_read(reader, false);
    else if (variable_is_next(reader))
        variable_read(reader, is_extern);
    else
        scanner_fail_expecting(scanner, "a function or a variable");
}

// module = header (file | section | pragma | declaration)*
static void read_module(Reader *reader, const char *text) {
    Scanner *scanner = &reader->scanner;
    place_read_files(reader, text);
    scanner->next = text;
    scanner->line = 1;
    scanner_advance(scanner);
    reader_open_scope(reader);
    read_header(reader);
    while (scanner->kind != TOKEN_END) {
        if (scanner_accept(scanner, ".file"))
            place_read_file(reader);
        else if (scanner_accept(scanner, ".section"))
            frames_read_section(reader);
        else if (scanner_accept(scanner, ".pragma"))
            function_skip_pragma(scanner);
        else
            read_declaration(reader);
    }
    frames_find_parts(reader);
}

// A fault anywhere in the reader jumps back to here.
static bool try_to_read(Reader *reader, const char *text, size_t length) {
    if (setjmp(reader->scanner.give_up) != 0)
        return false;
    if (length > PTX_MAX_TEXT_BYTES)
        scanner_fail(&reader->scanner, "the PTX is longer than %d MiB", PTX_MAX_TEXT_BYTES >> 20);
    read_module(reader, arena_copy(&reader->names.arena, text, length));
    return true;
}

PtxModule *ptx_parse(const char *text, size_t length, PtxError *error) {
    PtxModule *module = memory_new(1, sizeof *module);
    Reader reader = {.scanner.error = error, .module = module, .scope = -1, .function = -1};
    bool is_read = try_to_read(&reader, text, strnlen(text, length));
    names_free(&reader.names);
    text_free(&reader.scanner.token);
    text_free(&reader.scratch);
    text_free(&reader.debug_abbreviations);
    text_free(&reader.debug_entries);
    free(reader.outer_scope);
    free(reader.files);
    if (is_read)
        return module;
    ptx_free(module);
    return NULL;
}
