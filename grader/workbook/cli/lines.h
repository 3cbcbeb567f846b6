// Text cut into lines.
#pragma once

#include "common/base/command.h"

// Without their endings, "\n" or "\r\n", and without a byte order mark.
StringList lines_split(const char *text);

// Returns false, with the cause in errno, if the file cannot be read or is over 1 MiB.
bool lines_read(const char *path, StringList *lines);
