// SHA-256 (FIPS 180-4), for identifying a file by its contents.
#pragma once

#include <stddef.h>

enum { SHA256_DIGITS = 64 };

typedef struct {
    char hex[SHA256_DIGITS + 1]; // As sha256sum prints it. Empty means no hash.
} Sha256;

Sha256 sha256_of(const void *bytes, size_t length);
Sha256 sha256_of_string(const char *string);

// The result is empty if the file cannot be read or is larger than 64 MiB.
Sha256 sha256_of_file(const char *path);
