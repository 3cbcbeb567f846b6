// The report's table of grades, and its list of the students who sent nothing.
#pragma once

#include "grader/class/reports/pages/view.h"

// An assignment's view has a column for each chapter and hand-marked item, and the term's view has
// one for each assignment.
void student_table_add(Text *html, View view);
void student_table_add_absent(Text *html, View view);

// Whether the student sent nothing for the view, and is not excused from it.
bool student_is_absent(View view, const Student *student);
