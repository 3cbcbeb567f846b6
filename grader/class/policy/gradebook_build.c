#include "grader/class/policy/gradebook_build.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/record.h"
#include "grader/class/policy/lateness.h"
#include "grader/class/policy/overrides.h"
#include "grader/class/policy/roster.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "grader/class/support/string_map.h"
#include "grader/engine/grade.h"

static void list_chapters(Gradebook *book) {
    const ExerciseList *exercises = book->store->exercises;
    const Ledger *ledger = &book->store->ledger;
    book->chapters = memory_new(exercises->count, sizeof(const Exercise *));
    for (size_t i = 0; i < exercises->count; i++)
        if (ledger_has_chapter(ledger, exercises->items[i].name))
            book->chapters[book->chapter_count++] = &exercises->items[i];
    for (size_t i = 0; i < ledger->assignment_count; i++)
        notes_add_all(&book->notes, &ledger->assignments[i].notes);
}

// Adds a student for each person in the roster who has none yet.
static void add_new_students(Gradebook *book) {
    while (book->student_count < book->roster.count) {
        book->students = memory_grow(book->students, book->student_count, sizeof(Student));
        Student *student = &book->students[book->student_count++];
        student->grades = memory_new(book->chapter_count, sizeof(Grade));
        student->assignments =
            memory_new(book->store->ledger.assignment_count, sizeof(AssignmentGrade));
    }
}

static bool is_newer(const ChapterWork *work, const ChapterWork *other) {
    if (work->is_work != other->is_work)
        return work->is_work;
    time_t own_time = work->latest.file.submitted_at, other_time = other->latest.file.submitted_at;
    return own_time != 0 && other_time != 0 ? own_time > other_time
                                            : work->arrival > other->arrival;
}

// One student may be several submitters, for instance through Canvas and then by email.
static void consider_work(Student *student, Grade *grade, const Submitter *submitter,
                          const char *chapter) {
    const ChapterWork *work = submitter_find_work(submitter, chapter), *other = grade->work;
    const char *reason = ungraded_get(&submitter->ungraded, chapter);
    if (reason != NULL)
        grade->ungraded_reason = reason;
    if (work == NULL)
        return;
    if (other == NULL || is_newer(work, other))
        grade->work = work, grade->submitter = submitter;
    if (work->has_graded && (grade->counted == NULL || grade->work == work))
        grade->counted = &work->graded;
    if (other != NULL && strcmp(work->latest.file.sha256.hex, other->latest.file.sha256.hex) != 0)
        notes_add(&student->notes, NOTE_AMBIGUOUS,
                  "%s: sent in two ways; took the later, %s from \"%s\" (%s)", chapter,
                  grade->work->latest.file.path, grade->submitter->identity.name,
                  layout_names[grade->submitter->identity.layout]);
}

// `ambiguous_names` is a set of the normalised names that fit several students.
static Student *identify(Gradebook *book, const Identity *identity, StringMap *ambiguous_names) {
    bool is_ambiguous;
    size_t index = roster_enter(&book->roster, identity, &is_ambiguous);
    add_new_students(book);
    Student *student = &book->students[index];
    if (is_ambiguous) {
        char *name = name_normalise(identity->name);
        string_map_set(ambiguous_names, name, 0);
        free(name);
        notes_add(
            &student->notes, NOTE_IDENTITY,
            "more than one student has this name, so this work was given to none of the others. "
            "Moodle's worksheet, or a folder named by login or id, tells them apart");
    } else if (book->course->roster && !book->roster.people[index].is_listed &&
               student->submitter_count == 0) {
        notes_add(&student->notes, NOTE_IDENTITY, "is not on the roster");
    }
    return student;
}

static void add_submitter(const Gradebook *book, Student *student, const Submitter *submitter) {
    student->submitters =
        memory_grow(student->submitters, student->submitter_count, sizeof(const Submitter *));
    student->submitters[student->submitter_count++] = submitter;
    for (size_t i = 0; i < submitter->entry_count; i++)
        if (ledger_find_assignment(&book->store->ledger, submitter->entries[i].assignment) != NULL)
            notes_add_all(&student->notes, &submitter->entries[i].notes);
    for (size_t c = 0; c < book->chapter_count; c++)
        consider_work(student, &student->grades[c], submitter, book->chapters[c]->name);
}

static int by_label(const void *a, const void *b) {
    const char *left = (*(Student *const *)a)->person->label,
               *right = (*(Student *const *)b)->person->label;
    return strcasecmp(left, right) ? strcasecmp(left, right) : strcmp(left, right);
}

static void list_students(Gradebook *book) {
    const Ledger *ledger = &book->store->ledger;
    StringMap ambiguous_names = {0};
    add_new_students(book);
    for (size_t i = 0; i < ledger->submitter_count; i++) {
        const Submitter *submitter = &ledger->submitters[i];
        add_submitter(book, identify(book, &submitter->identity, &ambiguous_names), submitter);
    }
    roster_label(&book->roster);
    book->sorted = memory_new(book->student_count, sizeof(Student *));
    for (size_t i = 0; i < book->student_count; i++) {
        Student *student = book->sorted[i] = &book->students[i];
        student->person = &book->roster.people[i];
        char *name = name_normalise(student->person->name);
        student->has_ambiguous_name =
            student->person->is_listed && string_map_has(&ambiguous_names, name);
        free(name);
    }
    qsort(book->sorted, book->student_count, sizeof(Student *), by_label);
    string_map_free(&ambiguous_names);
}

static void explain_not_graded(const Gradebook *book, Student *student, size_t chapter,
                               Text *error) {
    const Grade *grade = &student->grades[chapter];
    VerdictRecord record = {0};
    const char *why = "its grading has not finished";
    if (grade->work == NULL)
        why = grade->ungraded_reason;
    else if (store_load_record(book->store, &grade->work->latest.record_key, &record, error) &&
             record.why != NULL)
        why = record.why;
    notes_add(&student->notes, NOTE_NOT_GRADED, "%s: %s%s", book->chapters[chapter]->name, why,
              grade->is_known ? " (the grade of an earlier file or check stands meanwhile)" : "");
    record_free(&record);
}

static void score_work(const Gradebook *book, Student *student, size_t chapter, Text *error) {
    Grade *grade = &student->grades[chapter];
    if (grade->counted == NULL)
        grade->counted = &grade->work->latest;
    VerdictRecord record; // If none is loaded it has no criteria, so it scores as not graded.
    store_load_record(book->store, &grade->counted->record_key, &record, error);
    Score score = score_weigh(record.criteria, book->course->scoring.weights);
    record_free(&record);
    grade->earned = score.earned;
    grade->is_known = score.not_graded == 0;
    const NoteList *notes = &grade->work->notes;
    for (size_t i = 0; i < notes->count; i++)
        notes_add(&student->notes, notes->items[i].kind, "%s: %s", book->chapters[chapter]->name,
                  notes->items[i].text);
}

static void score_chapter(const Gradebook *book, Student *student, size_t chapter, Text *error) {
    Grade *grade = &student->grades[chapter];
    if (grade->ungraded_reason == NULL && student->has_ambiguous_name)
        grade->ungraded_reason = "work sent under this name fits more than one student";
    if (grade->work != NULL)
        score_work(book, student, chapter, error);
    else
        grade->is_known = grade->ungraded_reason == NULL;
    bool counts_earlier = grade->work != NULL && strcmp(grade->work->latest.record_key.hex,
                                                        grade->counted->record_key.hex) != 0;
    if (grade->points_overridden)
        grade->is_known = true;
    else if (!grade->is_known || counts_earlier)
        explain_not_graded(book, student, chapter, error);
}

bool gradebook_build(Gradebook *book, const ResultsStore *store, const Course *course,
                     Text *error) {
    *book = (Gradebook){.store = store, .course = course};
    if (course->roster != NULL &&
        !roster_read(&book->roster, course->roster, course->encoding, error))
        return false;
    list_chapters(book);
    list_students(book);
    if (!overrides_apply(book, error))
        return false;
    for (size_t i = 0; i < book->student_count; i++)
        for (size_t c = 0; c < book->chapter_count; c++)
            score_chapter(book, &book->students[i], c, error);
    lateness_apply(book);
    return error->length == 0;
}
