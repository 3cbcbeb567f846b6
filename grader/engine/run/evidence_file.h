// The grader's end of common/openmp/evidence_file.h.
#pragma once

#include "grader/engine/run/evidence_reader.h"

// Starts as {0}.
typedef struct {
    bool is_open;
    int descriptor;
} EvidenceFile;

// Creates the file in the program's working folder. Returns false if that fails.
bool evidence_file_create(EvidenceFile *file, const char *folder);

// Adds the variable that names the file.
void evidence_file_announce(StringList *environment);

// Replaces the findings and counts of `evidence` with those in the file, and empties the file.
void evidence_file_collect(const EvidenceFile *file, Evidence *evidence);

void evidence_file_close(EvidenceFile *file);
