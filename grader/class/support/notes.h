// Notes about a file, a student or the whole class. A note never changes a grade.
#pragma once

#include "common/base/text.h"

// In the order of the report, the most urgent first. policy/flags.c says what each one means.
typedef enum {
    NOTE_REFUSED,
    NOTE_NOT_GRADED,
    NOTE_IDENTITY,
    NOTE_AMBIGUOUS,
    NOTE_LATE,
    NOTE_ORDER,
    NOTE_TEAM,
    NOTE_OVERRIDE,
    NOTE_UNMARKED,
    NOTE_ENGINE,
    NOTE_CLOSED,
    NOTE_TOO_FAST,
    NOTE_TAMPERING,
    NOTE_CHANGED,
    NOTE_LIKE_SOLUTION,
    NOTE_SIMILAR,
    NOTE_UNUSED,
    NOTE_CHOICE, // Which file was used, where there was no doubt. The only kind that is not a flag.
    NOTE_KINDS,
} NoteKind;

// As the stored files spell them.
extern const char *const note_kind_names[NOTE_KINDS];

typedef struct {
    NoteKind kind;
    char *text; // Escaped as by escape_text.
    // These two are not stored. They point into the gradebook.
    const char *chapter; // The chapter that it is about, or NULL.
    const char *other;   // For NOTE_SIMILAR, the label of the student with the similar file.
} Note;

// Starts as {0}.
typedef struct {
    Note *items;
    size_t count;
} NoteList;

// The result is valid until the next note is added.
Note *notes_add(NoteList *notes, NoteKind kind, const char *format, ...) PRINTF_LIKE(3);
// Adds a copy of each note in `more`.
void notes_add_all(NoteList *notes, const NoteList *more);
size_t notes_count(const NoteList *notes, NoteKind kind);
void notes_free(NoteList *notes);
