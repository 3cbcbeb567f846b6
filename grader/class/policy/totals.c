#include "grader/class/policy/totals.h"

#include <stdlib.h>

#include "common/base/memory.h"

// A chapter or an item within an assignment, or an assignment within the term.
typedef struct {
    GradeTotal grade;
    bool *is_dropped; // NULL if it cannot be dropped.
} Part;

static bool counts(const Part *part) {
    return part->grade.most > 0 && !part->grade.is_excused &&
           (part->is_dropped == NULL || !*part->is_dropped);
}

// The lower grade has the smaller share of its points. With equal shares, it is the one that is
// worth more, because dropping that helps the student more.
static bool is_lower(const GradeTotal *a, const GradeTotal *b) {
    double difference = a->unrounded / a->most - b->unrounded / b->most;
    return difference < 0 || (difference == 0 && a->most > b->most);
}

// The last part is never dropped.
static void drop_lowest(Part *parts, size_t count) {
    Part *lowest = NULL;
    size_t droppable = 0;
    for (Part *part = parts; part < parts + count; part++) {
        if (!counts(part) || part->is_dropped == NULL || !part->grade.is_known)
            continue;
        droppable++;
        if (lowest == NULL || is_lower(&part->grade, &lowest->grade))
            lowest = part;
    }
    if (lowest != NULL && droppable > 1)
        *lowest->is_dropped = true;
}

static GradeTotal add_up(Part *parts, size_t count, int dropped) {
    for (int i = 0; i < dropped; i++)
        drop_lowest(parts, count);
    GradeTotal total = {.is_known = true};
    double counted_most = 0;
    for (const Part *part = parts; part < parts + count; part++) {
        total.most += part->grade.most;
        total.is_submitted |= part->grade.is_submitted;
        total.is_held |= part->grade.is_held && part->grade.most > 0;
        if (!counts(part))
            continue;
        total.is_known &= part->grade.is_known;
        total.unrounded += part->grade.unrounded;
        counted_most += part->grade.most;
    }
    total.is_excused = total.most > 0 && counted_most == 0;
    if (counted_most > 0 && counted_most < total.most)
        total.unrounded *= total.most / counted_most;
    total.points = score_round(total.unrounded);
    return total;
}

static Part chapter_part(Grade *grade, double weight) {
    return (Part){
        {.is_known = grade->is_known,
         .is_submitted = grade->work != NULL || grade->points_overridden || grade->points > 0,
         .is_held = grade->is_held,
         .is_excused = grade->is_excused,
         .unrounded = weight * grade->points,
         .most = weight * CHAPTER_POINTS},
        &grade->is_dropped};
}

static Part item_part(ItemGrade *grade, bool has_submitted, bool is_all_excused) {
    bool is_marked = marks_count(&grade->marks, MARK_POINTS) > 0;
    grade->is_excused = is_all_excused || marks_count(&grade->marks, MARK_EXCUSED) > 0;
    grade->is_known = is_marked || grade->is_excused || !has_submitted;
    grade->points = score_round(
        marks_adjust(&grade->marks, marks_sum(&grade->marks, MARK_POINTS), grade->item->most));
    return (Part){{.is_known = grade->is_known,
                   .is_submitted = is_marked || has_submitted || grade->points > 0,
                   .is_excused = grade->is_excused,
                   .unrounded = grade->points,
                   .most = grade->item->most},
                  NULL};
}

void totals_add_assignment(const Gradebook *book, Student *student,
                           const LedgerAssignment *assignment) {
    AssignmentGrade *grade = gradebook_assignment(book, student, assignment);
    Part *parts = memory_new(book->chapter_count + grade->item_count, sizeof *parts);
    size_t count = 0;
    bool has_submitted = grade->has_other_files;
    for (size_t c = 0; c < book->chapter_count; c++) {
        if (gradebook_includes(book, assignment, c)) {
            parts[count] = chapter_part(&student->grades[c], gradebook_weight(book, c));
            has_submitted |= parts[count++].grade.is_submitted;
        }
    }
    for (size_t i = 0; i < grade->item_count; i++)
        parts[count++] = item_part(&grade->items[i], has_submitted,
                                   marks_count(&grade->marks, MARK_EXCUSED) > 0);
    GradeTotal total = add_up(parts, count, gradebook_rules(book, assignment)->dropped_chapters);
    if (!total.is_excused)
        total.unrounded = marks_adjust(&grade->marks, total.unrounded, total.most);
    total.points = score_round(total.unrounded);
    total.is_submitted |= total.points > 0;
    grade->total = total;
    free(parts);
}

void totals_add_term(const Gradebook *book, Student *student) {
    size_t count = book->store->ledger.assignment_count;
    Part *parts = memory_new(count, sizeof *parts);
    for (size_t a = 0; a < count; a++)
        parts[a] = (Part){student->assignments[a].total, &student->assignments[a].is_dropped};
    student->total = add_up(parts, count, book->course->dropped_assignments);
    free(parts);
}
