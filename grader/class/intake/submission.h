// What one student sent in one download, after a file has been chosen for each chapter.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "common/base/sha256.h"
#include "grader/class/intake/identity.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"

// A source file. Its contents are in the results folder, under its hash.
typedef struct {
    Sha256 sha256;
    char *path;          // Within the submission.
    time_t submitted_at; // 0 if it is not known.
    char
        *unreadable_time; // The worksheet's text for that time, if it could not be read. Else NULL.
    bool is_marked_late;  // By Canvas, which gives no time.
    char *team;           // Names the Gradescope submission that a team shares. Else NULL.
} SubmittedFile;

SubmittedFile submitted_file_copy(const SubmittedFile *file);
void submitted_file_free(SubmittedFile *file);

// The file that was chosen for a chapter.
typedef struct {
    const Exercise *exercise;
    SubmittedFile file;
    bool is_work; // False if it only came as part of a whole workbook, as a skeleton may.
    NoteList notes;
} ChosenFile;

// Why a chapter that has no file is "not graded" instead of 0.
typedef struct {
    char *chapter;
    char *reason;
} UngradedChapter;

// Starts as {0}.
typedef struct {
    UngradedChapter *items;
    size_t count;
} UngradedChapters;

// Returns the chapter's reason, or NULL.
const char *ungraded_get(const UngradedChapters *list, const char *chapter);
// A NULL reason removes the chapter.
void ungraded_set(UngradedChapters *list, const char *chapter, const char *reason);
void ungraded_free(UngradedChapters *list);

typedef struct {
    Identity identity;
    // Canvas and Moodle match an uploaded feedback file to a student by this start of its name.
    char *feedback_prefix;
    ChosenFile *files;
    size_t file_count;
    NoteList notes;
    UngradedChapters ungraded;
    char *ungraded_reason; // The same, for every other chapter that has no file. May be NULL.
} Submission;

// NULL if the submission has no file for the chapter.
const ChosenFile *submission_file(const Submission *submission, const char *chapter);
// Returns why a missing file should be "not graded" instead of 0, or NULL.
const char *submission_ungraded_reason(const Submission *submission, const char *chapter);
Submission submission_copy(const Submission *submission);
void submission_free(Submission *submission);

// All the submissions in one download from a course system.
typedef struct {
    LayoutKind layout;
    Submission *submissions;
    size_t count;
    NoteList notes; // About files that belong to no student.
    Sha256 hash;    // Of all the above. It identifies a download that is given a second time.
} Download;

void download_add(Download *download, Submission submission);
void download_free(Download *download);
