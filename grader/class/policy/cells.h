// A student's row of the gradebook as a list of cells, which is how the ledger stores it. A closed
// assignment takes its grades from the stored cells.
#pragma once

#include "grader/class/policy/gradebook.h"

typedef enum { CELL_CHAPTER, CELL_ITEM, CELL_ASSIGNMENT, CELL_TERM } CellKind;

typedef struct {
    CellKind kind;
    const LedgerAssignment *assignment; // NULL for the term's total.
    size_t index;                       // Of the chapter, or of the item in its assignment.
    char *name;                         // As in GradeEvent.
    GradeState state;                   // Its reason belongs to the gradebook.
    const MarkList *marks;              // NULL for the term's total.
} Cell;

// Starts as {0}.
typedef struct {
    Cell *items;
    size_t count;
} CellList;

// Adds the assignment's chapters and items, then its total. With NULL, only the term's total.
void cells_add(CellList *cells, const Gradebook *book, const Student *student,
               const LedgerAssignment *assignment);
void cells_free(CellList *cells);

// The cell as it was last published, under this label or the student's former one. May be NULL.
const Event *cell_find_published(const Gradebook *book, const Student *student, const Cell *cell);

typedef struct {
    char chars[48];
} CellValue;

// "7.5", "7.5 (held)", "not graded" or "excused".
CellValue cell_value(const GradeState *state);
// The same, or "removed".
CellValue cell_published_value(const GradeEvent *grade);

// Gives a closed assignment its published grades, and flags each one that would otherwise differ.
void cells_restore(const Gradebook *book, Student *student, const LedgerAssignment *assignment);
