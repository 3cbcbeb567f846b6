#include "grader/class/policy/gradebook.h"

#include <stdlib.h>
#include <string.h>

static void free_student(const Gradebook *book, Student *student) {
    for (Grade *grade = student->grades; grade < student->grades + book->chapter_count; grade++) {
        free(grade->override_reason);
        free(grade->versions.items);
        marks_free(&grade->marks);
    }
    for (size_t a = 0; a < book->store->ledger.assignment_count; a++) {
        AssignmentGrade *assignment = &student->assignments[a];
        for (size_t i = 0; i < assignment->item_count; i++)
            marks_free(&assignment->items[i].marks);
        free(assignment->items);
        marks_free(&assignment->marks);
    }
    free(student->grades);
    free(student->assignments);
    free(student->submitters);
    notes_free(&student->notes);
    notes_free(&student->dismissed);
}

void gradebook_free(Gradebook *book) {
    for (size_t i = 0; i < book->student_count; i++)
        free_student(book, &book->students[i]);
    roster_free(&book->roster);
    notes_free(&book->notes);
    notes_free(&book->dismissed);
    exercises_free(&book->missing);
    free(book->students);
    free(book->sorted);
    free(book->chapters);
    *book = (Gradebook){0};
}

// A chapter that this workbook lacks is still found by its whole name, its number or its title.
static bool is_named(const char *chapter, const char *name) {
    char *number = text_format("%.*s", (int)strcspn(chapter, "-"), chapter);
    bool found = name_is_same(chapter, name) || name_is_same(number, name) ||
                 name_is_same(chapter + strlen(number), name);
    free(number);
    return found;
}

long gradebook_find_chapter(const Gradebook *book, const char *name) {
    const Exercise *exercise = exercises_find(book->store->exercises, name);
    for (size_t c = 0; c < book->chapter_count; c++)
        if (exercise != NULL ? book->chapters[c] == exercise
                             : is_named(book->chapters[c]->name, name))
            return (long)c;
    return -1;
}

const LedgerAssignment *gradebook_owner(const Gradebook *book, size_t chapter) {
    return ledger_find_owner(&book->store->ledger, book->chapters[chapter]->name);
}

const Assignment *gradebook_rules(const Gradebook *book, const LedgerAssignment *assignment) {
    static const Assignment none;
    const Assignment *rules = course_find_assignment(book->course, assignment->name);
    return rules != NULL ? rules : &none;
}

Student *gradebook_find(const Gradebook *book, const char *who, Text *error) {
    long index = roster_find(&book->roster, who);
    if (index < 0)
        text_add(error, "\"%s\" is %s. Use a name from the first column of grades.csv.", who,
                 index == ROSTER_SEVERAL ? "more than one student" : "not a student of this class");
    return index < 0 ? NULL : &book->students[index];
}

// gradebook_build has already reported any invalid record.
bool gradebook_load_record(const Gradebook *book, const Grade *grade, VerdictRecord *record) {
    *record = (VerdictRecord){0};
    return grade->counted != NULL && store_load_record(book->store, &grade->record, record, NULL);
}

bool gradebook_includes(const Gradebook *book, const LedgerAssignment *assignment, size_t chapter) {
    return assignment == NULL ||
           strings_find(&assignment->chapters, book->chapters[chapter]->name) >= 0;
}

double gradebook_weight(const Gradebook *book, size_t chapter) {
    const char *name = book->chapters[chapter]->name;
    const LedgerAssignment *owner = gradebook_owner(book, chapter);
    return owner->closed != NULL
               ? owner->closed->close.weights[strings_find(&owner->chapters, name)]
               : course_chapter_weight(book->course, name);
}

const double *gradebook_criteria_weights(const Gradebook *book, size_t chapter) {
    const Event *closed = gradebook_owner(book, chapter)->closed;
    return closed != NULL ? closed->close.criteria : book->course->scoring.weights;
}

AssignmentGrade *gradebook_assignment(const Gradebook *book, const Student *student,
                                      const LedgerAssignment *assignment) {
    return &student->assignments[assignment - book->store->ledger.assignments];
}

GradeTotal gradebook_total(const Gradebook *book, const Student *student,
                           const LedgerAssignment *assignment) {
    return assignment != NULL ? gradebook_assignment(book, student, assignment)->total
                              : student->total;
}
