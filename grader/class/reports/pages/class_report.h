// The instructor's report on the class: a page for each assignment, and one for the term.
#pragma once

#include "grader/class/reports/pages/view.h"

// If there is only one assignment, it has no page of its own: the term's page shows it.
bool class_report_has_assignment_pages(const Gradebook *book);

// The caller frees both results.
char *class_report_page(View view);
char *class_report_file_name(View view);
