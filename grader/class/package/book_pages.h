// Chooses the pages and figures of the book that a handout has. A file that is merely in book/,
// such as an instructor's notes or the figure of another chapter, is not among them.
#pragma once

#include "grader/class/package/bundle.h"
#include "grader/class/package/package.h"

// Adds the manual, and what builds the book.
void book_add_manual(const Package *package, Bundle *bundle);

// Adds each chapter's lesson, with the figures that it and the chapter's task show. Those of a
// debrief are added only with `keep_debrief`.
void book_add_lessons(const Package *package, Bundle *bundle, bool keep_debrief);
