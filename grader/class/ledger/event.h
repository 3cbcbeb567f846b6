// One thing that happened to a class's results. Events are only ever added to the ledger.
// An event owns its strings, and each is escaped as by escape_text.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "common/base/sha256.h"
#include "grader/class/intake/submission.h"
#include "grader/class/intake/worksheet.h"
#include "grader/engine/score/verdict.h"

typedef enum {
    EVENT_ASSIGNMENT,
    EVENT_DOWNLOAD,
    EVENT_WORKSHEET,
    EVENT_SUBMISSION,
    EVENT_ARRIVAL,
    EVENT_VERDICT,
    EVENT_RULE,
    EVENT_DISMISSAL,
    EVENT_CLOSE,
    EVENT_REOPEN,
    EVENT_GRADE,
    EVENT_KINDS,
} EventKind;

// An assignment began, or its chapters changed. With no chapters, it has left the gradebook.
typedef struct {
    StringList chapters;
    uint64_t seed;  // Used unless the course file gives one.
    char *replaces; // The assignment's former name, or NULL.
} AssignmentEvent;

// A download was given to the grader. Its submissions and arrivals follow it.
typedef struct {
    char *source;
    Sha256 hash;
    NoteList notes;
} DownloadEvent;

// What one student sent in a download, apart from the chapters' files.
typedef struct {
    Identity identity;
    SubmissionStamp stamp;
    char *feedback_prefix;
    char *upload_name; // May be NULL.
    NoteList notes;
    StringList chapters; // Those that it was expected to have.
    UngradedChapters ungraded;
    DocumentList documents;
} SubmissionEvent;

// A file arrived, or more became known about when it was sent.
typedef struct {
    char *submitter; // As submitter_key gives it.
    char *chapter;
    SubmittedFile file;
    bool is_work; // This and the notes are as in ChosenFile.
    NoteList notes;
} ArrivalEvent;

// A file got a complete verdict. It stands until a later one with the same settings.
typedef struct {
    char *chapter;
    Sha256 file;
    Sha256 record;
    char *engine; // Identifies the grader's programs.
    char *check;  // Identifies the chapter's check, driver and reference.
    uint64_t seed;
    char *device;
    bool skips_speed;
    bool is_regrade;
} VerdictEvent;

// A setting of the course file, or a row of the roster, overrides.csv or marks.csv, was added or
// removed. An edit is one of each.
typedef struct {
    char *source;
    char *text;
    char *student; // As the row names them. NULL for a setting.
    bool is_removed;
    bool has_download; // The command that found it was also given a download.
} RuleEvent;

typedef struct {
    char *flag;    // Its id.
    char *student; // NULL for a flag on the whole class.
    char *text;
    bool is_undone;
} DismissalEvent;

// The weights that an assignment keeps while it is closed.
typedef struct {
    double criteria[CRITERIA];
    double *weights; // One for each of its chapters.
    size_t weight_count;
} CloseEvent;

// One cell of the gradebook: a chapter, a hand-marked item or a total.
typedef struct {
    bool is_known, is_submitted, is_held, is_excused, is_dropped, is_cut_off, is_overridden;
    double points, most;
    double earned; // By the file. For a total, the points before rounding.
    double marks;  // What marks.csv adds.
    int days_late, slip_days;
    double late_percent;
    Sha256 file, record;
    char *override_reason; // May be NULL.
} GradeState;

// A cell of the gradebook was published with a new state.
typedef struct {
    char *student;   // Their label at the time.
    char *submitter; // One of their keys, which finds them if the label changes. May be NULL.
    char *item;      // "04-reduction", "lab-1/report", "lab-1 total" or "total".
    char *old;       // The value that it had, or "".
    bool is_removed;
    GradeState state;
} GradeEvent;

typedef struct Event {
    EventKind kind;
    time_t at;
    char *author;     // The user who ran the command.
    char *assignment; // NULL if it is not about one.
    char *reason;     // May be NULL.
    union {
        AssignmentEvent definition;
        DownloadEvent download;
        Worksheet worksheet;
        SubmissionEvent submission;
        ArrivalEvent arrival;
        VerdictEvent verdict;
        RuleEvent rule;
        DismissalEvent dismissal;
        CloseEvent close;
        GradeEvent grade;
    };
    // The ledger works these out from the earlier events, so they are not stored.
    long download_number;         // How many downloads there had been.
    const struct Event *source;   // The latest of those, or NULL.
    bool is_taken;                // For an arrival: its chapter was in its assignment at the time.
    const struct Event *previous; // For a verdict: the file's one before, or NULL.
} Event;

// An event with nothing else set. Either string may be NULL.
Event *event_new(EventKind kind, const char *assignment, const char *reason);
void event_free(Event *event);

// An escaped copy, or NULL for NULL.
char *event_text(const char *string);
