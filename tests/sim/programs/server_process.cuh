// Finds this program's own server, which is the child of its first child.
#pragma once

#include <stdio.h>
#include <unistd.h>

static inline long read_number(const char *path, const char *format) {
    long number = 0;
    char line[200];
    FILE *file = fopen(path, "r");
    while (file != NULL && fgets(line, sizeof line, file) && sscanf(line, format, &number) != 1)
        continue;
    if (file != NULL)
        fclose(file);
    return number;
}

static inline int first_child_of(int process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, process);
    int child = read_number(path, "%ld");
    if (child <= 0)
        _exit(99);
    return child;
}

static inline int find_server(void) {
    return first_child_of(first_child_of(getpid()));
}

static inline long peak_kib_of(int process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    return read_number(path, "VmHWM: %ld");
}
