// How course systems name the files in a download, which tells who sent each file.
// To add a system, give it a LayoutKind, and write its reader in layout.c.
#pragma once

#include <stdint.h>
#include <time.h>

#include "common/base/text.h"
#include "grader/class/intake/identity.h"
#include "grader/class/support/exercises.h"

enum { LONGEST_NAME = 256 };

typedef struct {
    char name[LONGEST_NAME]; // The student, as the download spells it.
    char id[LONGEST_NAME];   // What tells two students of one name apart. Never empty.
    const char *start;       // Where, in the path that was read, the student's part begins.
    const char *rest;        // Where the file's own path begins.
    time_t submitted_at;     // 0 if the name does not say.
    int64_t attachment;      // Likewise.
    bool is_late;
    bool is_receipt; // Written by the system, not by the student.
} FileOrigin;

typedef struct {
    LayoutKind kind;
    const ExerciseList *exercises;
    int wrappers;        // In the plain layout, how many folders are above the students' folders.
    size_t title_length; // In Blackboard's, how much of each name is the assignment's title.
} DownloadLayout;

// Looks at every name in the download, and takes the layout that most of them fit.
bool layout_recognise(const ExerciseList *exercises, const char *source, DownloadLayout *layout,
                      Text *error);

// False if the path belongs to no student.
bool layout_read(const DownloadLayout *layout, const char *path, FileOrigin *origin);
