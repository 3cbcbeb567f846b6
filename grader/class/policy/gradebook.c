#include "grader/class/policy/gradebook.h"

#include <stdlib.h>

void gradebook_free(Gradebook *book) {
    for (size_t i = 0; i < book->student_count; i++) {
        Student *student = &book->students[i];
        for (size_t c = 0; c < book->chapter_count; c++)
            free(student->grades[c].override_reason);
        free(student->grades);
        free(student->assignments);
        free(student->submitters);
        notes_free(&student->notes);
    }
    roster_free(&book->roster);
    notes_free(&book->notes);
    free(book->students);
    free(book->sorted);
    free(book->chapters);
    *book = (Gradebook){0};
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
    return grade->counted != NULL &&
           store_load_record(book->store, &grade->counted->record_key, record, NULL);
}

bool gradebook_includes(const Gradebook *book, const LedgerAssignment *assignment, size_t chapter) {
    return assignment == NULL ||
           strings_find(&assignment->chapters, book->chapters[chapter]->name) >= 0;
}

double gradebook_weight(const Gradebook *book, size_t chapter) {
    return course_chapter_weight(book->course, book->chapters[chapter]->name);
}

const double *gradebook_criteria_weights(const Gradebook *book, size_t chapter) {
    (void)chapter;
    return book->course->scoring.weights;
}

const AssignmentGrade *gradebook_assignment(const Gradebook *book, const Student *student,
                                            const LedgerAssignment *assignment) {
    return &student->assignments[assignment - book->store->ledger.assignments];
}

GradeTotal gradebook_total(const Gradebook *book, const Student *student,
                           const LedgerAssignment *assignment) {
    GradeTotal total = {.is_known = true};
    for (size_t c = 0; c < book->chapter_count; c++) {
        if (!gradebook_includes(book, assignment, c))
            continue;
        const Grade *grade = &student->grades[c];
        double weight = course_chapter_weight(book->course, book->chapters[c]->name);
        total.is_known &= grade->is_known || weight == 0;
        total.is_submitted |= grade->work != NULL || grade->points_overridden;
        total.points += weight * grade->points;
        total.most += weight * CHAPTER_POINTS;
    }
    total.points = score_round(total.points);
    return total;
}
