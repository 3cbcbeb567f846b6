// What a person has added to a grade: one row of marks.csv, for one student.
#pragma once

#include <stddef.h>

typedef enum {
    MARK_POINTS,     // The points for a hand-marked item.
    MARK_ADJUSTMENT, // Up or down, but not below 0 or above the maximum.
    MARK_BONUS,      // May go above the maximum.
    MARK_COMMENT,
    MARK_EXCUSED,
    MARK_KINDS,
} MarkKind;

// As marks.csv spells them.
extern const char *const mark_kind_names[MARK_KINDS];

typedef struct {
    MarkKind kind;
    double points; // 0 for a comment and for "excused".
    char *comment; // For the student to read. May be "".
} Mark;

// Starts as {0}.
typedef struct {
    Mark *items;
    size_t count;
} MarkList;

void marks_add(MarkList *marks, MarkKind kind, double points, const char *comment);
size_t marks_count(const MarkList *marks, MarkKind kind);
double marks_sum(const MarkList *marks, MarkKind kind);
void marks_free(MarkList *marks);

// Adds the adjustments and the bonus to points that are out of `most`.
double marks_adjust(const MarkList *marks, double points, double most);

// One line for the student, such as "Adjustment of -1: no comments". The caller frees it.
char *mark_describe(const Mark *mark);
