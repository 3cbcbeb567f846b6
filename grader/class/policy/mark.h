// What a person has added to a grade: one row of marks.csv, for one student.
#pragma once

#include <stdbool.h>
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
    int row;
    bool is_for_team; // The row names the student's team.
} Mark;

// Starts as {0}.
typedef struct {
    Mark *items;
    size_t count;
} MarkList;

// Copies the comment.
void marks_add(MarkList *marks, Mark mark);
// The first of that kind, or NULL.
const Mark *marks_find(const MarkList *marks, MarkKind kind);
void marks_remove(MarkList *marks, const Mark *mark);
// Whether the list has a mark with the same kind, points and comment.
bool marks_contain(const MarkList *marks, const Mark *mark);
size_t marks_count(const MarkList *marks, MarkKind kind);
double marks_sum(const MarkList *marks, MarkKind kind);
void marks_free(MarkList *marks);

// Adds the adjustments and the bonus to points that are out of `most`.
double marks_adjust(const MarkList *marks, double points, double most);

// One line for the student, such as "Adjustment of -1: no comments". The caller frees it.
char *mark_describe(const Mark *mark);
