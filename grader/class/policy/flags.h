// Flags: the notes that a person should look at. A flag never changes any points, but one that
// reports a guess holds the grade out of the import files until it is settled or dismissed.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "grader/class/policy/gradebook.h"
#include "grader/class/support/notes.h"

typedef struct {
    const char *title; // NULL for a kind of note that is not a flag.
    const char *advice;
    bool is_for_student; // It is shown on the feedback page too. A suspicion never is.
} FlagDescription;

extern const FlagDescription flag_descriptions[NOTE_KINDS];

typedef struct {
    char chars[9];
} FlagId;

// What `grader dismiss` takes. It is the same in every run. `student` is NULL for the class's flag.
FlagId flag_id(const Student *student, const Note *note);

bool flag_is_dismissed(const Gradebook *book, const Student *student, const Note *note);
// Dismissing a flag accepts things as they are, which cannot supply a grade that is missing.
bool flag_can_be_dismissed(NoteKind kind);

// Adds a flag about a guess. Returns whether the grade is held, which it is until the flag is
// dismissed.
bool flag_hold(const Gradebook *book, Student *student, NoteKind kind, const char *format, ...)
    PRINTF_LIKE(4);

// Reads every graded file and record, and adds the flags that they call for. Then moves the flags
// that have been dismissed out of the notes.
void flags_raise(Gradebook *book);

// How many notes of that kind the class and its students have.
size_t flags_count(const Gradebook *book, NoteKind kind);
