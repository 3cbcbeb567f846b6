// The different files that one student sent for one chapter, and which of them is the newest.
// Times and Canvas's attachment ids decide. The order of the downloads matters only without them.
#pragma once

#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/verdicts.h"

enum { SHORT_HASH_DIGITS = 8 }; // How much of a file's hash is shown to a person.

// How late a file is, before any slip days. lateness.h works it out.
typedef struct {
    int days;
    bool is_cut_off;
    bool is_guess; // Nothing says when it was sent, and the grade depends on that.
} Lateness;

// One file, however often it arrived. Its strings belong to the ledger.
typedef struct {
    SubmittedFile file;     // With the earliest time at which it was sent.
    SubmissionStamp latest; // When it was last sent.
    const Event *first;     // Its first arrival.
    const NoteList *notes;
    bool is_work;
    bool is_by_hand;        // It came in a plain folder, as emailed work does.
    bool is_marked_on_time; // By Canvas.
    Lateness lateness;
    FileVerdict verdict;
    bool is_candidate; // The course's policy has not ruled it out.
    bool needs_verdict;
} FileVersion;

// Starts as {0}. The caller frees `items`.
typedef struct {
    FileVersion *items;
    size_t count;
} FileVersions;

// Adds the submitter's files for a chapter of `owner`. `team` shares them, and may be NULL.
void versions_add(FileVersions *versions, const Submitter *submitter, const LedgerAssignment *owner,
                  const char *chapter, const char *team);

// NULL if no hash starts with these digits.
FileVersion *versions_find(const FileVersions *versions, const char *digits);

// The newest candidate, or NULL if there is none.
FileVersion *versions_newest(const FileVersions *versions);
// Another candidate that may really be the newest, and that may earn other points. NULL if none.
const FileVersion *versions_rival(const FileVersions *versions, const FileVersion *newest);

bool version_has_verdict(const FileVersion *version);
// "reduction.c (1a2b3c4d)". The caller frees it.
char *version_describe(const FileVersion *version);
