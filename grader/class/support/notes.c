#include "grader/class/support/notes.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"

const char *const note_kind_names[NOTE_KINDS] = {
    [NOTE_REFUSED] = "refused",
    [NOTE_NOT_GRADED] = "not-graded",
    [NOTE_IDENTITY] = "identity",
    [NOTE_AMBIGUOUS] = "ambiguous",
    [NOTE_LATE] = "late",
    [NOTE_ORDER] = "order",
    [NOTE_TEAM] = "team",
    [NOTE_OVERRIDE] = "override",
    [NOTE_UNMARKED] = "unmarked",
    [NOTE_ENGINE] = "engine",
    [NOTE_CLOSED] = "closed",
    [NOTE_TOO_FAST] = "too-fast",
    [NOTE_TAMPERING] = "tampering",
    [NOTE_CHANGED] = "changed",
    [NOTE_LIKE_SOLUTION] = "solution-copy",
    [NOTE_SIMILAR] = "copy",
    [NOTE_UNUSED] = "unplaced",
    [NOTE_CHOICE] = "choice",
};

Note *notes_add(NoteList *notes, NoteKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    notes->items = memory_grow(notes->items, notes->count, sizeof *notes->items);
    notes->items[notes->count++] = (Note){.kind = kind, .text = escape_text(text)};
    free(text);
    return &notes->items[notes->count - 1];
}

void notes_add_all(NoteList *notes, const NoteList *more) {
    for (size_t i = 0; i < more->count; i++)
        notes_add(notes, more->items[i].kind, "%s", more->items[i].text);
}

size_t notes_count(const NoteList *notes, NoteKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++)
        count += notes->items[i].kind == kind;
    return count;
}

void notes_free(NoteList *notes) {
    for (size_t i = 0; i < notes->count; i++)
        free(notes->items[i].text);
    free(notes->items);
    *notes = (NoteList){0};
}
