// Checks an instructor's private folder (see catalogue.h) before anything is read from it.
#pragma once

#include "common/base/text.h"

// Returns the folder's absolute path, which the caller frees. Returns NULL, with the cause in
// `error`, if the folder is missing, lies inside the workbook, has a chapter that clashes with one
// of the workbook's, or has hidden cases for no chapter.
char *private_folder_open(const char *root, const char *path, Text *error);
