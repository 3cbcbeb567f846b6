// A source file with line numbers, and with findings below the lines that they are about.
#pragma once

#include "grader/class/policy/gradebook.h"
#include "grader/class/reports/pages/document.h"

enum { LISTING_MOST_LINES = 5000 };

typedef struct {
    const char *id;              // Line 12 gets the id "ID-12".
    const char *source;          // As from listing_text.
    const VerdictRecord *record; // Has the findings. May be NULL.
    const bool *is_highlighted;  // By line number, up to LISTING_MOST_LINES. May be NULL.
} Listing;

void listing_add(Document *document, const Listing *listing);

// A source file's bytes, escaped, without a byte-order mark, and with \n at the end of each line.
// The caller frees the result.
char *listing_text(const char *bytes);
// The same for the file that a grade is scored from, or NULL if there is none.
char *listing_text_of_grade(const Gradebook *book, const Grade *grade);
