#include "grader/course/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool number_read(const char *string, double *number) {
    char digits[24], extra, *end;
    if (sscanf(string, " %23[0-9.,] %c", digits, &extra) != 1)
        return false;
    char *comma = strchr(digits, ',');
    if (comma != NULL)
        *comma = '.';
    *number = strtod(digits, &end);
    return end != digits && *end == '\0';
}

bool seed_read(const char *string, uint64_t *seed) {
    size_t length = strspn(string, "0123456789");
    *seed = strtoull(string, NULL, 10);
    return length > 0 && length <= 15 && string[length] == '\0';
}
