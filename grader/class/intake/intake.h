// Reads a download: who sent what, and which file to grade for each chapter.
// Every source file that matches a chapter is copied into `files_folder`, named by its SHA-256.
// On failure `error` says why. Either way the caller frees the result.
#pragma once

#include "grader/class/intake/submission.h"
#include "grader/class/support/exercises.h"

// `source` is an archive or a folder with the whole class's work. With `keeps_documents`, reports
// and other files for hand marking are copied too.
bool intake_class(const ExerciseList *exercises, const char *source, const char *files_folder,
                  bool keeps_documents, Download *download, Text *error);

// `source` is all one student's work. The submission's identity is left empty.
bool intake_one(const ExerciseList *exercises, const char *source, const char *files_folder,
                Submission *submission, Text *error);
