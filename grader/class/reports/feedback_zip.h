// feedback.zip: an assignment's feedback, named as Canvas and Moodle need it for an upload.
#pragma once

#include <stdio.h>

#include "grader/class/reports/pages/view.h"

// It leaves out those who sent nothing, and those whose grade is held. Returns false on failure.
bool feedback_zip_write(View view, FILE *file);
