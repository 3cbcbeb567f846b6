// The page that tells one student, or one team, what they earned and why.
#pragma once

#include "grader/class/reports/pages/document.h"
#include "grader/class/reports/pages/view.h"

typedef struct {
    View view;
    const Student *student;
    DocumentFormat format;
    const char *team;       // If it is not NULL, the page has this name and not the student's.
    bool omits_adjustments; // Only the files, their verdicts and the marks that the team shares.
} Feedback;

// The caller frees both results.
char *feedback_page(const Feedback *feedback);
// The page for the whole term has this name in feedback/. In it, a chapter's heading has the
// chapter's name as its id, and its listing has "CHAPTER-code".
char *feedback_file_name(const Student *student);
