// The class's grades: the ledger with the course file, the roster and the instructor's
// decisions applied.
// gradebook_build.h computes it. It points into the store, so it must not outlive that.
#pragma once

#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/store.h"
#include "grader/class/policy/mark.h"
#include "grader/class/policy/roster.h"
#include "grader/class/policy/versions.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "grader/course/course.h"
#include "grader/engine/grade.h"

// One student's grade for one chapter.
typedef struct {
    FileVersions versions;
    const FileVersion *work; // The one that the course's policy chooses, or NULL if there is none.
    const FileVersion *counted;  // The one that is scored: an earlier one if `work` has no verdict.
    Sha256 record;               // The key of the record that it is scored from.
    const char *ungraded_reason; // If there is no work, why that is not a 0. May be NULL.
    bool is_known;               // If not, the chapter is "not graded" and `points` is not valid.
    double earned;               // Before any penalty or override.
    double points;
    int days_late;
    double late_percent;
    bool points_overridden, days_overridden;
    char *override_reason;
    const FileVersion *override_file; // The one that overrides.csv names, or NULL.
    const Event *override_rule;       // When its first row there was added, or NULL.
    int slip_days;                    // How many of the days late are free.
    bool is_cut_off;                  // Every file came after the cut-off, so the points are 0.
    bool is_held;                     // The points rest on a guess, and a flag says which.
    bool is_excused;                  // It is left out of the total.
    bool is_dropped;                  // Likewise, because it is the lowest.
    MarkList marks;                   // Their points are included in `points`.
} Grade;

// One student's grade for one hand-marked item.
typedef struct {
    const HandItem *item;
    bool is_known; // False until it is marked. It is 0 for a student who sent nothing.
    bool is_excused;
    double points;
    MarkList marks;
} ItemGrade;

// What is excused or dropped is left out, and the rest is scaled up, so `most` is the same for
// every student.
typedef struct {
    bool is_known;
    bool is_submitted;
    bool is_held;    // It must stay out of the import files.
    bool is_excused; // As a whole. `points` is then 0, and is not a grade.
    double points, most;
    double unrounded;
} GradeTotal;

// One student's grade for one assignment.
typedef struct {
    ItemGrade *items;
    size_t item_count;
    MarkList marks;       // Those for the assignment as a whole.
    const char *team;     // The team whose work it is, or NULL.
    bool has_other_files; // The student or a teammate sent something that is no chapter's file.
    bool is_dropped;      // It is left out of the term's total, because it is the lowest.
    GradeTotal total;
} AssignmentGrade;

typedef struct {
    const Person *person;
    const Submitter **submitters;
    size_t submitter_count;
    NoteList notes;
    NoteList dismissed;           // The flags that `grader dismiss` took out of `notes`.
    AssignmentGrade *assignments; // One for each of the ledger's assignments.
    Grade *grades;                // One for each of the gradebook's chapters.
    GradeTotal total;             // For the term.
    bool has_ambiguous_name;      // A submission that fits several students may be this one's.
} Student;

typedef struct {
    const ResultsStore *store;
    const Course *course;
    Roster roster;
    Student *students; // In the roster's order.
    size_t student_count;
    Student **sorted; // By label.
    const Exercise **chapters;
    size_t chapter_count;
    ExerciseList
        missing;    // Stand-ins for the chapters that have grades but are not in this workbook.
    NoteList notes; // About the class as a whole.
    NoteList dismissed;
} Gradebook;

void gradebook_free(Gradebook *book);

// The index of the chapter that `name` means, as for exercises_find, or -1.
long gradebook_find_chapter(const Gradebook *book, const char *name);
// The assignment that has the chapter.
const LedgerAssignment *gradebook_owner(const Gradebook *book, size_t chapter);
// The assignment's section of the course file, or the rules of one that has none.
const Assignment *gradebook_rules(const Gradebook *book, const LedgerAssignment *assignment);

// Returns NULL, with the cause in `error`, unless `who` is exactly one student.
Student *gradebook_find(const Gradebook *book, const char *who, Text *error);

// Loads the record that a grade is scored from. If there is none, returns false and leaves `record`
// empty. Either way the caller may free it.
bool gradebook_load_record(const Gradebook *book, const Grade *grade, VerdictRecord *record);

// A chapter's weight in the totals, and the weights of its criteria as for score_weigh. Use these
// and not the course's, because a closed assignment keeps the weights that it had.
double gradebook_weight(const Gradebook *book, size_t chapter);
const double *gradebook_criteria_weights(const Gradebook *book, size_t chapter);

AssignmentGrade *gradebook_assignment(const Gradebook *book, const Student *student,
                                      const LedgerAssignment *assignment);

// Over an assignment's chapters, or over all chapters if `assignment` is NULL.
GradeTotal gradebook_total(const Gradebook *book, const Student *student,
                           const LedgerAssignment *assignment);

// Whether a chapter is one of those.
bool gradebook_includes(const Gradebook *book, const LedgerAssignment *assignment, size_t chapter);
