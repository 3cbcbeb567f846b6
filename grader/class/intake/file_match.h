// Which chapter a student's file is for, and which of several files was meant.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "grader/class/support/exercises.h"
#include "grader/class/support/tokens.h"

// How a file was matched to its chapter, from the weakest evidence to the strongest.
typedef enum {
    MATCH_NONE,
    MATCH_BY_CONTENT,
    MATCH_BY_FOLDER,
    MATCH_BY_PART_OF_NAME,
    MATCH_BY_NAME
} MatchKind;

typedef struct {
    const Exercise *exercise;
    MatchKind kind;
    bool is_backup;   // It is in a folder of backups, build products or published solutions.
    bool is_skeleton; // It is the unchanged skeleton.
    bool in_folder;   // It is in the chapter's folder.
    int copy_number;  // 2 for "name (2).c" or "name-2.c".
    int depth;
    time_t submitted_at;
} FileMatch;

// The exercises, with their skeletons prepared for matching by content.
typedef struct {
    const ExerciseList *exercises;
    Ngrams *skeleton_text; // One for each exercise.
    Ngrams *skeleton_code;
} FileMatcher;

FileMatcher file_matcher_new(const ExerciseList *exercises);
void file_matcher_free(FileMatcher *matcher);

// Whether the name is that of C or CUDA code, even with extra suffixes.
bool path_is_code(const char *path);
// The same, or a .txt or .cpp file, which may be code.
bool path_may_be_code(const char *path);
// Whether the path is one of the workbook's own files, other than an exercise or its solution.
bool path_is_workbook_file(const ExerciseList *exercises, const char *path);

// `exercise` is NULL if the file matches no chapter.
FileMatch file_match_find(const FileMatcher *matcher, const char *path, const char *source);

// Positive if `a` is preferred, negative if `b` is. `why` gives the reason for the preferred one.
int file_match_compare(const FileMatch *a, const FileMatch *b, const char **why);

// The length of the student's name at the start of a file name: 10 for student-01_reduction.c.
size_t path_owner_length(const ExerciseList *exercises, const char *name);
