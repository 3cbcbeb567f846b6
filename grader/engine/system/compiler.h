// A compiler and its version, as it reports them at this moment.
#pragma once

#include <stdbool.h>

// All zeros where there is no such compiler.
typedef struct {
    char *path;
    char *description; // All that --version printed.
    char name[48];     // "gcc 12.2.0", "clang 14.0.6", "nvcc 13.0".
    int major;
    bool is_clang;
} Compiler;

// `path` may be a name on PATH, or NULL.
Compiler compiler_find(const char *path);

// Reads what a compiler printed for --version. It leaves `path` NULL.
Compiler compiler_read_version(const char *description);

void compiler_free(Compiler *compiler);
