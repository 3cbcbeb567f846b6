// Collects one student's files one at a time, then chooses a file for each chapter. The limits here
// apply to each student, so one bad archive cannot affect another student's grade.
#pragma once

#include <stdint.h>

#include "common/base/sha256.h"
#include "common/base/string_list.h"
#include "grader/class/intake/file_match.h"
#include "grader/class/intake/layout.h"
#include "grader/class/intake/submission.h"
#include "grader/class/intake/unpack.h"

// A file that matches a chapter.
typedef struct {
    FileMatch match;
    char *path;
    Sha256 sha256;
    bool is_marked_late;
    int64_t attachment;
} CandidateFile;

// Starts as {0}, with the first three members and the submission's identity set.
typedef struct {
    const FileMatcher *matcher;
    const char *files_folder;
    bool keeps_documents;
    Submission submission;
    CandidateFile *candidates;
    size_t candidate_count;
    StringList unused; // The names of the first few unused files.
    size_t unused_count;
    size_t workbook_file_count;
    StringList manifest_hashes; // From the submission.json that `make submit` adds.
    int64_t unpacked_bytes;
    size_t unpacked_count;
    char *refusal; // Why none of the files is used, or NULL.
} SubmissionBuilder;

// Returns false only for a failure of this machine, such as a full disk.
bool submission_builder_add(SubmissionBuilder *builder, const UnpackItem *item,
                            const FileOrigin *origin, Text *error);

// Frees the builder. The caller frees the result.
Submission submission_builder_finish(SubmissionBuilder *builder);
