// Searches a source file for words that no answer needs, such as the grader's own symbols.
// A determined student can avoid it, so it only raises flags.
#pragma once

#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"

// Adds at most one note for each kind of suspicious word.
void tampering_find(const Exercise *exercise, const char *source, NoteList *notes);
