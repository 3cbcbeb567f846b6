#include "common/sim/ptx/line_info.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "common/base/memory.h"

typedef struct {
    int file, line, column;
} Position;

typedef struct {
    char chars[40];
} Key;

static Key key_of(int file, int line, int column) {
    Key key;
    snprintf(key.chars, sizeof key.chars, "%d:%d:%d", file, line, column);
    return key;
}

// nvcc finds its headers from its own folder, as bin/../include or bin/../targets, but the
// preprocessor shortens the paths of those in cccl. Debian puts them all with the system's.
static bool is_toolkit_path(const char *path) {
    static const char *const signs[] = {
        "/bin/../targets/",      "/bin/../include/",
        "/bin/..//include/",     "/x86_64-linux/include/",
        "/sbsa-linux/include/",  "/aarch64-linux/include/",
        "/include/cccl/",        "/include/crt/",
        "/include/c++/",         "/lib/gcc/",
        "/sysroot/usr/include/",
    };
    if (text_starts_with(path, "/usr/local/cuda") && strstr(path, "/include/"))
        return true;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(path, signs[i]))
            return true;
    return text_starts_with(path, "/usr/include/");
}

static const PtxLocation *add_place(PtxModule *module, SourceFile file, int line) {
    PtxLocation *location = arena_new(&module->arena, sizeof *location);
    *location = (PtxLocation){file.path, line, module->location_count, file.in_toolkit};
    module->locations =
        memory_grow(module->locations, module->location_count, sizeof(PtxLocation *));
    module->locations[module->location_count++] = location;
    return location;
}

// file = ".file" NUMBER STRING ("," NUMBER "," NUMBER)?
void place_read_file(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    reader_count_item(reader);
    Key key = key_of(scanner_take_count(scanner, "a file's number", INT_MAX), 0, 0);
    if (scanner->kind != TOKEN_STRING)
        scanner_fail_expecting(scanner, "a file's name");
    if (!names_find(&reader->names, NAMES_OF_FILES, key.chars)) {
        char *path = arena_copy_printable(&reader->module->arena, scanner->token.chars, PATH_MAX);
        names_set(&reader->names, NAMES_OF_FILES, key.chars, NAME_SOURCE, reader->file_count);
        reader->files = memory_grow(reader->files, reader->file_count, sizeof *reader->files);
        reader->files[reader->file_count++] = (SourceFile){path, is_toolkit_path(path)};
    }
    scanner_advance(scanner);
    while (scanner_accept(scanner, ","))
        scanner_take_number(scanner);
}

void place_read_files(Reader *reader, const char *text) {
    add_place(reader->module, (SourceFile){.in_toolkit = true}, 0);
    Scanner *scanner = &reader->scanner;
    const char *scanned = text; // Nothing is scanned twice, however the text is damaged.
    for (int line = 1; *text; line++) {
        text += strspn(text, " \t");
        if (text_starts_with(text, ".file") && text + strlen(".file") >= scanned) {
            scanner->next = text;
            scanner->line = line;
            scanner_advance(scanner);
            if (scanner_accept(scanner, ".file"))
                place_read_file(reader);
            scanned = scanner->next;
        }
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
}

static Position read_position(Scanner *scanner) {
    Position position;
    position.file = scanner_take_count(scanner, "a file's number", INT_MAX);
    position.line = scanner_take_count(scanner, "a line's number", INT_MAX);
    position.column = scanner_take_count(scanner, "a column's number", INT_MAX);
    return position;
}

static const PtxLocation *place_at(Reader *reader, Position position) {
    if (position.line == 0)
        return reader->module->locations[0];
    Key key = key_of(position.file, position.line, 0);
    const Name *known = names_find(&reader->names, NAMES_OF_PLACES, key.chars);
    if (known)
        return reader->module->locations[known->index];
    Key file_key = key_of(position.file, 0, 0);
    const Name *file = names_find(&reader->names, NAMES_OF_FILES, file_key.chars);
    if (file == NULL)
        scanner_fail(&reader->scanner, "no .file has the number %d", position.file);
    if (reader->module->location_count > PTX_MAX_SOURCE_LINES)
        scanner_fail(&reader->scanner, "the module has more than %d source lines",
                     PTX_MAX_SOURCE_LINES);
    const PtxLocation *location =
        add_place(reader->module, reader->files[file->index], position.line);
    names_set(&reader->names, NAMES_OF_PLACES, key.chars, NAME_SOURCE, location->index);
    return location;
}

// The caller may have been inlined too. If so, the latest .loc at its position said where.
static const PtxLocation *place_of_caller(Reader *reader, Position caller) {
    Key key = key_of(caller.file, caller.line, caller.column);
    const Name *site = names_find(&reader->names, NAMES_OF_CALL_SITES, key.chars);
    return site ? reader->module->locations[site->index] : place_at(reader, caller);
}

static bool is_after_label(const PtxFunction *function) {
    return function->label_count > 0 &&
           function->labels[function->label_count - 1].instruction == function->instruction_count;
}

// The optimiser gives line 0 to code that it has moved or merged. Such code takes the line before
// it, or, at the start of a basic block, the line after it.
static void move_to(Reader *reader, const PtxLocation *location) {
    PtxFunction *function = reader_function(reader);
    if (location->line == 0) {
        reader->is_place_stale |= is_after_label(function);
        return;
    }
    for (; reader->first_unplaced < function->instruction_count; reader->first_unplaced++)
        function->instructions[reader->first_unplaced].location = location;
    if (function->location->line == 0)
        function->location = location;
    reader->location = location;
    reader->is_place_stale = false;
}

// location = ".loc" position ("," "function_name" WORD ("+" NUMBER)? "," "inlined_at" position)?
void place_read_location(Reader *reader) {
    Scanner *scanner = &reader->scanner;
    reader_count_item(reader);
    Position position = read_position(scanner);
    const PtxLocation *location = place_at(reader, position);
    if (scanner_accept(scanner, ",")) {
        scanner_expect(scanner, "function_name");
        scanner_advance(scanner);
        if (scanner_accept(scanner, "+"))
            scanner_take_number(scanner);
        scanner_expect(scanner, ",");
        scanner_expect(scanner, "inlined_at");
        const PtxLocation *caller = place_of_caller(reader, read_position(scanner));
        if (location->in_toolkit)
            location = caller;
    }
    Key key = key_of(position.file, position.line, position.column);
    names_set(&reader->names, NAMES_OF_CALL_SITES, key.chars, NAME_SOURCE, location->index);
    move_to(reader, location);
}

void place_start_function(Reader *reader) {
    reader->location = reader->module->locations[0];
    reader->is_place_stale = false;
    reader->first_unplaced = 0;
}

void place_instruction(Reader *reader) {
    PtxFunction *function = reader_function(reader);
    function->instructions[function->instruction_count - 1].location = reader->location;
    if (!reader->is_place_stale)
        reader->first_unplaced = function->instruction_count;
}
