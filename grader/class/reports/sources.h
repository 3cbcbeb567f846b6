// Copies a student's files into the results folder, for people to read:
//
//   sources/STUDENT/FILE                 each chapter's file that counts, under the chapter's name
//   sources/STUDENT/ASSIGNMENT/DOCUMENT  reports and other files for hand marking
#pragma once

#include "grader/class/policy/gradebook.h"
#include "grader/class/support/output_folder.h"

bool sources_write(OutputFolder *output, const Gradebook *book, const Student *student);
