// All that one student sent, gathered file by file. The limits here are for each student, so that
// one bad archive spoils nobody else's grade.
#pragma once

#include <jansson.h>

#include "common/base/command.h"
#include "grader/class/layout.h"
#include "grader/class/place.h"
#include "grader/class/unpack.h"

typedef struct {
    Placing placing;
    char *path;
    Sha256 digest;
    bool is_late;
} Candidate;

// Starts as {0}, with `files_folder` set.
typedef struct {
    const char *files_folder;
    Candidate *candidates;
    size_t candidate_count;
    StringList unplaced; // The first few.
    size_t unplaced_count;
    size_t workbook_file_count;
    StringList listed_hashes; // From the list that `make submit` encloses.
    int64_t bytes;
    size_t entries;
    char *refused;    // Why none of it is used.
    char *held;       // Why it may hold an answer that was not found.
    json_t *held_for; // The same by chapter, where the file's name says which. May be NULL.
} Parcel;

// False only if our own disk failed us.
bool parcel_add(Parcel *parcel, const Item *item, const Origin *origin, Text *error);

// Chooses a file for each chapter, fills in the sender (see intake.h), and frees the parcel.
void parcel_finish(Parcel *parcel, json_t *sender);

// Why a finished sender's lack of a file for this chapter is no zero. NULL if it is one.
json_t *parcel_doubt(const json_t *sender, const char *chapter);
