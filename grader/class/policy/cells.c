#include "grader/class/policy/cells.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static double points_added(const MarkList *marks) {
    return marks_sum(marks, MARK_POINTS) + marks_sum(marks, MARK_ADJUSTMENT) +
           marks_sum(marks, MARK_BONUS);
}

static GradeState chapter_state(const Grade *grade) {
    return (GradeState){.is_known = grade->is_known,
                        .is_submitted = grade->work != NULL || grade->points_overridden,
                        .is_held = grade->is_held,
                        .is_excused = grade->is_excused,
                        .is_dropped = grade->is_dropped,
                        .is_cut_off = grade->is_cut_off,
                        .is_overridden = grade->points_overridden,
                        .points = grade->points,
                        .most = CHAPTER_POINTS,
                        .earned = grade->earned,
                        .marks = points_added(&grade->marks),
                        .days_late = grade->days_late,
                        .slip_days = grade->slip_days,
                        .late_percent = grade->late_percent,
                        .file = grade->counted != NULL ? grade->counted->file.sha256 : (Sha256){""},
                        .record = grade->record,
                        .override_reason = grade->override_reason};
}

static GradeState item_state(const ItemGrade *grade) {
    return (GradeState){.is_known = grade->is_known,
                        .is_submitted = marks_count(&grade->marks, MARK_POINTS) > 0,
                        .is_excused = grade->is_excused,
                        .points = grade->points,
                        .most = grade->item->most,
                        .marks = points_added(&grade->marks)};
}

static GradeState total_state(GradeTotal total, const MarkList *marks) {
    return (GradeState){.is_known = total.is_known,
                        .is_submitted = total.is_submitted,
                        .is_held = total.is_held,
                        .is_excused = total.is_excused,
                        .points = total.points,
                        .most = total.most,
                        .earned = total.unrounded,
                        .marks = points_added(marks)};
}

static void add_cell(CellList *cells, Cell cell) {
    cells->items = memory_grow(cells->items, cells->count, sizeof cell);
    cells->items[cells->count++] = cell;
}

void cells_add(CellList *cells, const Gradebook *book, const Student *student,
               const LedgerAssignment *assignment) {
    if (assignment == NULL) {
        add_cell(cells, (Cell){CELL_TERM, NULL, 0, text_copy("total"),
                               total_state(student->total, &(MarkList){0}), NULL});
        return;
    }
    const AssignmentGrade *grade = gradebook_assignment(book, student, assignment);
    for (size_t c = 0; c < book->chapter_count; c++)
        if (gradebook_includes(book, assignment, c))
            add_cell(cells, (Cell){CELL_CHAPTER, assignment, c, text_copy(book->chapters[c]->name),
                                   chapter_state(&student->grades[c]), &student->grades[c].marks});
    for (size_t i = 0; i < grade->item_count; i++)
        add_cell(cells, (Cell){CELL_ITEM, assignment, i,
                               text_format("%s/%s", assignment->name, grade->items[i].item->name),
                               item_state(&grade->items[i]), &grade->items[i].marks});
    add_cell(cells,
             (Cell){CELL_ASSIGNMENT, assignment, 0, text_format("%s total", assignment->name),
                    total_state(grade->total, &grade->marks), &grade->marks});
    cells->items[cells->count - 1].state.is_dropped = grade->is_dropped;
}

void cells_free(CellList *cells) {
    for (size_t i = 0; i < cells->count; i++)
        free(cells->items[i].name);
    free(cells->items);
}

// If two rows have become one student, the cell with work in it is theirs.
const Event *cell_find_published(const Gradebook *book, const Student *student, const Cell *cell) {
    const Ledger *ledger = &book->store->ledger;
    const Event *found = ledger_find_grade(ledger, student->person->label, cell->name);
    for (size_t i = 0; i < student->submitter_count; i++) {
        const char *label = ledger_find_label(ledger, student->submitters[i]);
        const Event *former = label != NULL && !string_map_has(&book->roster.by_label, label)
                                  ? ledger_find_grade(ledger, label, cell->name)
                                  : NULL;
        if (former != NULL && (found == NULL || !found->grade.state.is_submitted))
            found = former;
    }
    return found;
}

CellValue cell_value(const GradeState *state) {
    CellValue value;
    if (state->is_excused || !state->is_known)
        snprintf(value.chars, sizeof value.chars, state->is_excused ? "excused" : "not graded");
    else
        snprintf(value.chars, sizeof value.chars, "%.10g%s", state->points,
                 state->is_held ? " (held)" : "");
    return value;
}

CellValue cell_published_value(const GradeEvent *grade) {
    return grade->is_removed ? (CellValue){"removed"} : cell_value(&grade->state);
}

static void restore_chapter(Grade *grade, const GradeState *state) {
    free(grade->override_reason);
    const FileVersion *counted = versions_find(&grade->versions, state->file.hex);
    *grade = (Grade){.versions = grade->versions,
                     .marks = grade->marks,
                     .work = counted,
                     .counted = counted,
                     .record = state->record,
                     .is_known = state->is_known,
                     .earned = state->earned,
                     .points = state->points,
                     .days_late = state->days_late,
                     .late_percent = state->late_percent,
                     .points_overridden = state->is_overridden,
                     .override_reason = event_text(state->override_reason),
                     .slip_days = state->slip_days,
                     .is_cut_off = state->is_cut_off,
                     .is_excused = state->is_excused,
                     .is_dropped = state->is_dropped};
}

// Marks that have changed since are not shown, because they would not explain the points.
static void restore(Student *student, AssignmentGrade *grade, const Cell *cell,
                    const GradeState *state) {
    MarkList *marks = &grade->marks;
    if (cell->kind == CELL_CHAPTER) {
        marks = &student->grades[cell->index].marks;
        restore_chapter(&student->grades[cell->index], state);
    } else if (cell->kind == CELL_ITEM) {
        ItemGrade *item = &grade->items[cell->index];
        *item =
            (ItemGrade){item->item, state->is_known, state->is_excused, state->points, item->marks};
        marks = &item->marks;
    } else {
        grade->total = (GradeTotal){.is_known = state->is_known,
                                    .is_submitted = state->is_submitted,
                                    .is_excused = state->is_excused,
                                    .points = state->points,
                                    .most = state->most,
                                    .unrounded = state->earned};
    }
    if (score_round(state->marks) != score_round(cell->state.marks) ||
        state->is_excused != cell->state.is_excused)
        marks_free(marks);
}

// Returns whether there was a difference to flag.
static bool flag_difference(Student *student, const char *assignment, const Cell *cell,
                            const GradeState *kept) {
    const FileVersion *work = cell->kind == CELL_CHAPTER ? student->grades[cell->index].work : NULL;
    const char *name = cell->kind == CELL_CHAPTER ? cell->name : assignment;
    GradeState live = cell->state;
    live.is_held = false;
    if (work != NULL && work->is_work && strcmp(work->file.sha256.hex, kept->file.hex) != 0) {
        char *file = version_describe(work);
        notes_add(&student->notes, NOTE_CLOSED, "%s: %s would count if %s were open", name, file,
                  assignment);
        free(file);
        return true;
    }
    if (strcmp(cell_value(&live).chars, cell_value(kept).chars) == 0)
        return false;
    notes_add(&student->notes, NOTE_CLOSED, "%s: %s stays %s, and would be %s if %s were open",
              name, cell->kind == CELL_CHAPTER ? "it" : cell->name, cell_value(kept).chars,
              cell_value(&live).chars, assignment);
    return true;
}

void cells_restore(const Gradebook *book, Student *student, const LedgerAssignment *assignment) {
    assert(assignment != NULL);
    CellList cells = {0};
    cells_add(&cells, book, student, assignment);
    bool is_flagged = false;
    for (const Cell *cell = cells.items; cell < cells.items + cells.count; cell++) {
        const Event *published = cell_find_published(book, student, cell);
        // A student who has joined since then has nothing in it.
        GradeState kept = published != NULL
                              ? published->grade.state
                              : (GradeState){.is_known = true, .most = cell->state.most};
        if (cell->kind != CELL_ASSIGNMENT || !is_flagged)
            is_flagged |= flag_difference(student, assignment->name, cell, &kept);
        restore(student, gradebook_assignment(book, student, assignment), cell, &kept);
    }
    cells_free(&cells);
}
