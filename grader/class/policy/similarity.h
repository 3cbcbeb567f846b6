// Finds answers to one chapter that are similar to each other, or to the published solution.
#pragma once

#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"

// The strings must last until similarity_finish().
typedef struct {
    const char *label;
    const char *team; // Members of one team may have the same code. NULL for no team.
    NoteList *notes;  // Receives the flags.
} Author;

// Whether the skeleton and the hints leave so little to write that honest answers have the same
// code as the solution. Having that code is then no reason for a flag.
bool similarity_answers_converge(const Exercise *exercise);

typedef struct Similarity Similarity;

Similarity *similarity_start(const Exercise *exercise);
void similarity_add(Similarity *similarity, Author author, const char *source);
// Compares the answers, writes the notes and frees everything.
void similarity_finish(Similarity *similarity);
