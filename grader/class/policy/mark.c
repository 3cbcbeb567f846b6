#include "grader/class/policy/mark.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"

const char *const mark_kind_names[MARK_KINDS] = {"mark", "adjustment", "bonus", "comment",
                                                 "excused"};

void marks_add(MarkList *marks, Mark mark) {
    mark.comment = escape_text(mark.comment);
    marks->items = memory_grow(marks->items, marks->count, sizeof(Mark));
    marks->items[marks->count++] = mark;
}

const Mark *marks_find(const MarkList *marks, MarkKind kind) {
    for (size_t i = 0; i < marks->count; i++)
        if (marks->items[i].kind == kind)
            return &marks->items[i];
    return NULL;
}

void marks_remove(MarkList *marks, const Mark *mark) {
    size_t index = mark - marks->items;
    free(mark->comment);
    memmove(&marks->items[index], mark + 1, (--marks->count - index) * sizeof(Mark));
}

bool marks_contain(const MarkList *marks, const Mark *mark) {
    for (const Mark *each = marks->items; each < marks->items + marks->count; each++)
        if (each->kind == mark->kind && each->points == mark->points &&
            strcmp(each->comment, mark->comment) == 0)
            return true;
    return false;
}

size_t marks_count(const MarkList *marks, MarkKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < marks->count; i++)
        count += marks->items[i].kind == kind;
    return count;
}

double marks_sum(const MarkList *marks, MarkKind kind) {
    double sum = 0;
    for (size_t i = 0; i < marks->count; i++)
        sum += marks->items[i].kind == kind ? marks->items[i].points : 0;
    return sum;
}

void marks_free(MarkList *marks) {
    for (size_t i = 0; i < marks->count; i++)
        free(marks->items[i].comment);
    free(marks->items);
    *marks = (MarkList){0};
}

double marks_adjust(const MarkList *marks, double points, double most) {
    // An earlier bonus may have taken the points above the maximum already.
    double adjusted = fmin(points + marks_sum(marks, MARK_ADJUSTMENT), fmax(points, most));
    return fmax(adjusted, 0) + marks_sum(marks, MARK_BONUS);
}

char *mark_describe(const Mark *mark) {
    Text line = {0};
    if (mark->kind == MARK_POINTS)
        text_add(&line, "Marked %g", mark->points);
    else if (mark->kind == MARK_ADJUSTMENT)
        text_add(&line, "Adjustment of %+g", mark->points);
    else if (mark->kind == MARK_BONUS)
        text_add(&line, "Bonus of %g", mark->points);
    else
        text_add(&line, mark->kind == MARK_EXCUSED ? "Excused" : "Comment");
    text_add(&line, "%s%s", *mark->comment != '\0' ? ": " : "", mark->comment);
    return text_take(&line);
}
