#include "common/base/stack.h"

#include <execinfo.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"
#include "common/base/file.h"

// The linker puts these around the program's own code.
extern const ElfW(Ehdr) __ehdr_start;
extern const char etext[];

Stack stack_capture(void) {
    void *frames[64];
    int frame_count = backtrace(frames, 64);
    uintptr_t start = (uintptr_t)&__ehdr_start;
    uintptr_t moved_by = __ehdr_start.e_type == ET_DYN ? start : 0;
    Stack stack = {0};
    for (int i = 1; i < frame_count && stack.count < STACK_DEPTH; i++) {
        uintptr_t address = (uintptr_t)frames[i];
        // A frame holds the address after its call. One byte back lies in the call itself.
        if (address > start && address <= (uintptr_t)etext)
            stack.addresses[stack.count++] = address - 1 - moved_by;
    }
    return stack;
}

bool stack_equals(const Stack *a, const Stack *b) {
    return a->count == b->count &&
           memcmp(a->addresses, b->addresses, a->count * sizeof *a->addresses) == 0;
}

static bool is_users_file(const char *path) {
    static const char *const others[] = {"common/base/", "common/harness/", "common/evidence/",
                                         "common/sim/",  "common/openmp/",  "/include/",
                                         "tmpxft_",      ".stub.c"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (strstr(path, others[i]) != NULL)
            return false;
    return true;
}

// A row from addr2line reads "path:line", perhaps with " (discriminator N)" after it.
static bool read_row(char *row, const char *wanted, SourceLine *found) {
    char *colon = strrchr(row, ':');
    if (colon == NULL || atoi(colon + 1) <= 0)
        return false;
    *colon = '\0';
    if (wanted != NULL ? strcmp(file_name(row), wanted) != 0 : !is_users_file(row))
        return false;
    snprintf(found->file, sizeof found->file, "%s", file_name(row));
    found->line = atoi(colon + 1);
    return true;
}

StringList stack_line_command(const char *program, const Stack *stack) {
    StringList command = {0};
    strings_split(&command, "addr2line --inlines -e");
    strings_add(&command, "%s", program);
    for (int i = 0; i < stack->count; i++)
        strings_add(&command, "%" PRIxPTR, stack->addresses[i]);
    return command;
}

bool stack_read_line(char *rows, const char *wanted, SourceLine *found) {
    bool known = false;
    while (rows != NULL && !known)
        known = read_row(strsep(&rows, "\n"), wanted, found);
    return known;
}

bool stack_find_line(const char *program, const Stack *stack, const char *wanted,
                     SourceLine *found) {
    if (stack->count == 0)
        return false;
    StringList command = stack_line_command(program, stack);
    Text rows = {0};
    command_run(&command, &rows);
    bool known = stack_read_line(rows.chars, wanted, found);
    text_free(&rows);
    strings_free(&command);
    return known;
}
