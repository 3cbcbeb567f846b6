// The part of the gradebook that a page shows: one assignment, or the whole term.
#pragma once

#include "grader/class/policy/gradebook.h"

typedef struct {
    const Gradebook *book;
    const LedgerAssignment *assignment; // NULL for the whole term.
} View;

bool view_has_chapter(View view, size_t chapter);
bool view_has_assignment(View view, const LedgerAssignment *assignment);
// The view must be of one assignment.
bool view_is_in_team(View view, const Student *student, const char *team);
// A note that starts with the name of a chapter or an assignment, and a colon, is only in the views
// that have it. Any other note is in every view.
bool view_has_note(View view, const Note *note);

// A chapter's or an item's grade in the form of a total, so that pages can show all three alike.
GradeTotal grade_as_total(const Grade *grade);
GradeTotal item_as_total(const ItemGrade *item);

// The index of the chapter that a note is about, or -1.
long note_chapter(const Gradebook *book, const Note *note);

// "canvas-lab-1.csv", or "canvas.csv" for the term or an unnamed assignment. The caller frees it.
char *view_file_name(View view, const char *start, const char *extension);
