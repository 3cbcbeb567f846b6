// The ledger: who submitted which file for each chapter, and which record is its verdict.
// It holds facts alone. The roster, deadlines, weights and overrides are applied in policy/.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/sha256.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission.h"
#include "grader/class/intake/submission_json.h"
#include "grader/class/intake/worksheet.h"
#include "grader/class/support/notes.h"
#include "grader/class/support/string_map.h"

// The one assignment of a class that names none.
#define UNNAMED_ASSIGNMENT "workbook"

typedef struct {
    SubmittedFile file;
    Sha256 record_key; // Empty until the file has been scheduled for grading.
} FileVersion;

// One submitter's work for one chapter.
typedef struct {
    char *chapter;
    FileVersion latest;
    bool is_work; // This and the notes are the latest file's, as in ChosenFile.
    NoteList notes;
    long arrival; // The number of the download that brought it.
    bool has_graded;
    FileVersion graded; // The most recent version that had a complete verdict.
} ChapterWork;

// What a submitter's most recent submission for an assignment left, apart from its files.
typedef struct {
    char *assignment;
    NoteList notes;
    char *feedback_prefix; // As in Submission.
    char *upload_name;     // Likewise. NULL if it is not known.
} AssignmentEntry;

// A student as one course system knows them. The roster may join several into one student.
typedef struct {
    Identity identity;
    ChapterWork *work;
    size_t work_count;
    AssignmentEntry *entries;
    size_t entry_count;
    UngradedChapters ungraded;
} Submitter;

// An assignment that has had a download.
typedef struct {
    char *name;
    StringList chapters;
    NoteList notes;       // Those of its latest download.
    Sha256 download_hash; // Likewise.
    Worksheet worksheet;
} LedgerAssignment;

// Every list is in the order in which its items were added.
typedef struct {
    uint64_t seed;     // Used unless the course file has one.
    char *course_path; // The course file that was last named, or NULL.
    long download_count;
    LedgerAssignment *assignments;
    size_t assignment_count;
    Submitter *submitters;
    size_t submitter_count;
    StringMap index_by_key; // Into `submitters`.
    StringList published;   // The report files that the last run wrote.
} Ledger;

void ledger_free(Ledger *ledger);

// The "find" functions return NULL if there is no such item. The "ensure" functions add an empty
// one, which may move the other items of its list.
LedgerAssignment *ledger_find_assignment(const Ledger *ledger, const char *name);
LedgerAssignment *ledger_ensure_assignment(Ledger *ledger, const char *name);
void ledger_remove_assignment(Ledger *ledger, size_t index);
// Whether any assignment has the chapter.
bool ledger_has_chapter(const Ledger *ledger, const char *chapter);

// Also updates the submitter with whatever `identity` knows.
Submitter *ledger_ensure_submitter(Ledger *ledger, const Identity *identity);
// "canvas 1001". The caller frees it.
char *submitter_key(const Identity *identity);

ChapterWork *submitter_find_work(const Submitter *submitter, const char *chapter);
ChapterWork *submitter_ensure_work(Submitter *submitter, const char *chapter);
AssignmentEntry *submitter_find_entry(const Submitter *submitter, const char *assignment);
AssignmentEntry *submitter_ensure_entry(Submitter *submitter, const char *assignment);

// Notes that the latest version has a complete verdict.
void work_mark_graded(ChapterWork *work);
