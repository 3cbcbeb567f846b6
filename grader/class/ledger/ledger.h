// The ledger: every event in a class's term, in order. All its other members are indexes into the
// events, which ledger_add keeps up to date. It holds facts alone: policy/ derives the grades.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "grader/class/ledger/event.h"
#include "grader/class/support/string_map.h"

// The one assignment of a class that names none.
#define UNNAMED_ASSIGNMENT "workbook"

// One submitter's work for one chapter.
typedef struct {
    const char *chapter;
    const Event **arrivals;
    size_t arrival_count;
    const Event *submission; // The newest that was expected to have the chapter, or NULL.
} ChapterWork;

// A submitter's newest submission for an assignment.
typedef struct {
    const char *assignment;
    const Event *event;
    NoteList notes; // These three are the event's.
    const char *feedback_prefix;
    const char *upload_name;     // NULL if it is not known.
    const Event *with_documents; // The newest submission that had any, or NULL.
} AssignmentEntry;

// A student as one course system knows them. The roster may join several into one student.
typedef struct {
    char *key;
    Identity identity;
    ChapterWork *work;
    size_t work_count;
    AssignmentEntry *entries;
    size_t entry_count;
} Submitter;

// An assignment that has had a download.
typedef struct {
    const char *name;
    StringList chapters;
    uint64_t seed;
    NoteList notes; // Those of its latest download.
    Worksheet worksheet;
    const Event *closed; // NULL while it is open.
} LedgerAssignment;

// Starts as {0}.
typedef struct {
    char *course_path; // The course file that was last named, or NULL.
    char *author;      // Of the events that are added from now on.
    Event **events;
    size_t event_count;
    long download_count;
    const Event *latest_download;
    LedgerAssignment *assignments; // Those in the gradebook, in the order of their chapters.
    size_t assignment_count;
    LedgerAssignment *retired; // Those that have left it.
    size_t retired_count;
    Submitter *submitters;
    size_t submitter_count;
    StringMap index_by_key;                        // Into `submitters`.
    StringMap verdicts, rules, dismissals, grades; // Into `events`: the latest for each subject.
    StringMap grades_by_submitter;                 // Likewise.
} Ledger;

void ledger_free(Ledger *ledger);

// Takes ownership of the event, and gives it the time and the author unless it has an author.
// It may move the ledger's assignments and submitters, but never an event. Returns false if the
// event names an assignment or a submitter that no earlier event introduced.
bool ledger_add(Ledger *ledger, Event *event);

// The chapters of all the assignments in the gradebook. The caller frees the list.
StringList ledger_chapters(const Ledger *ledger);

// The "find" functions return NULL if there is no such item.
LedgerAssignment *ledger_find_assignment(const Ledger *ledger, const char *name);
LedgerAssignment *ledger_find_retired(const Ledger *ledger, const char *name);
// The assignment in the gradebook that has the chapter.
const LedgerAssignment *ledger_find_owner(const Ledger *ledger, const char *chapter);
Submitter *ledger_find_submitter(const Ledger *ledger, const char *key);
// The file's latest verdict. Its `previous` leads to the others.
const Event *ledger_find_verdict(const Ledger *ledger, const char *chapter, const Sha256 *file);
// These three give NULL for what has since been removed or undone.
const Event *ledger_find_rule(const Ledger *ledger, const char *source, const char *text);
const Event *ledger_find_dismissal(const Ledger *ledger, const char *flag);
const Event *ledger_find_grade(const Ledger *ledger, const char *student, const char *item);
// The label under which the submitter's grades were last published.
const char *ledger_find_label(const Ledger *ledger, const Submitter *submitter);

// "canvas 1001". The caller frees it.
char *submitter_key(const Identity *identity);
ChapterWork *submitter_find_work(const Submitter *submitter, const char *chapter);
AssignmentEntry *submitter_find_entry(const Submitter *submitter, const char *assignment);

// Whether a file counts towards the assignment that now has its chapter. One that only came along
// with another assignment's download does not.
bool arrival_counts(const Event *arrival, const LedgerAssignment *owner);
