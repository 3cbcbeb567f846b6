// Flags: the notes that a person should look at. A flag never changes a grade.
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

// Reads every graded file and record, and adds the flags that they call for.
void flags_raise(Gradebook *book);

// How many notes of that kind the class and its students have.
size_t flags_count(const Gradebook *book, NoteKind kind);
