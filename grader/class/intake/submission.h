// What one student sent in one download, after a file has been chosen for each chapter.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "common/base/sha256.h"
#include "common/base/string_list.h"
#include "grader/class/intake/document_list.h"
#include "grader/class/intake/identity.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"

// What a course system says about when something was sent. Each is 0 if it is not known.
typedef struct {
    time_t submitted_at;
    int64_t attachment; // Canvas gives each upload a higher number than the one before.
} SubmissionStamp;

// Negative if `a` is known to be earlier, positive if it is known to be later, and otherwise 0.
int stamp_compare(SubmissionStamp a, SubmissionStamp b);
// The later time and the higher number.
SubmissionStamp stamp_latest(SubmissionStamp a, SubmissionStamp b);

// A source file. Its contents are in the results folder, under its hash.
typedef struct {
    Sha256 sha256;
    char *path;            // Within the submission.
    time_t submitted_at;   // 0 if it is not known.
    int64_t attachment;    // As in SubmissionStamp.
    char *unreadable_time; // The worksheet's text for the time, if it cannot be read. Else NULL.
    bool is_marked_late;   // By Canvas, which gives no time.
    char *team;            // Names the submission that a team shares. Else NULL.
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
    char *upload_name; // The name that followed that prefix in the download. May be NULL.
    SubmissionStamp stamp;
    ChosenFile *files;
    size_t file_count;
    // Where a download holds several attempts at a chapter, the file of each, with its own time.
    ChosenFile *attempts;
    size_t attempt_count;
    DocumentList documents;
    NoteList notes;
    UngradedChapters ungraded;
    char *ungraded_reason; // The same, for every other chapter that has no file. May be NULL.
} Submission;

// NULL if the submission has no file for the chapter.
const ChosenFile *submission_file(const Submission *submission, const char *chapter);
// Returns why a missing file should be "not graded" instead of 0, or NULL.
const char *submission_ungraded_reason(const Submission *submission, const char *chapter);
// Gives the submission and its files a time that came from outside the download.
void submission_set_time(Submission *submission, time_t submitted_at);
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
// Whether anyone in it has worked on the chapter.
bool download_has_work(const Download *download, const char *chapter);
// How many of its submissions have work for at least one of the chapters.
size_t download_count_with_work(const Download *download, const StringList *chapters);
// Two ids with one name in one download are two students, who must never be joined by name.
void download_mark_namesakes(Download *download);
void download_free(Download *download);
