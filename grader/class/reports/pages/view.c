#include "grader/class/reports/pages/view.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/support/escape.h"

bool view_has_chapter(View view, size_t chapter) {
    return gradebook_includes(view.book, view.assignment, chapter);
}

bool view_has_assignment(View view, const LedgerAssignment *assignment) {
    return view.assignment == NULL || view.assignment == assignment;
}

bool view_is_in_team(View view, const Student *student, const char *team) {
    const char *own = gradebook_assignment(view.book, student, view.assignment)->team;
    return own != NULL && name_is_same(own, team);
}

GradeTotal grade_as_total(const Grade *grade) {
    return (GradeTotal){.is_known = grade->is_known,
                        .is_held = grade->is_held,
                        .is_excused = grade->is_excused,
                        .points = grade->points,
                        .most = CHAPTER_POINTS};
}

GradeTotal item_as_total(const ItemGrade *item) {
    return (GradeTotal){.is_known = item->is_known,
                        .is_excused = item->is_excused,
                        .points = item->points,
                        .most = item->item->most};
}

static bool is_about(const Note *note, const char *name) {
    return text_starts_with(note->text, name) && note->text[strlen(name)] == ':';
}

long note_chapter(const Gradebook *book, const Note *note) {
    for (size_t c = 0; c < book->chapter_count; c++)
        if (is_about(note, book->chapters[c]->name))
            return (long)c;
    return -1;
}

bool view_has_note(View view, const Note *note) {
    long chapter = note_chapter(view.book, note);
    if (chapter >= 0)
        return view_has_chapter(view, chapter);
    const Ledger *ledger = &view.book->store->ledger;
    for (size_t a = 0; a < ledger->assignment_count; a++)
        if (is_about(note, ledger->assignments[a].name))
            return view_has_assignment(view, &ledger->assignments[a]);
    return true;
}

char *view_file_name(View view, const char *start, const char *extension) {
    if (view.assignment == NULL || strcmp(view.assignment->name, UNNAMED_ASSIGNMENT) == 0)
        return text_format("%s.%s", start, extension);
    char *escaped = escape_file_name(view.assignment->name);
    char *name = text_format("%s-%s.%s", start, escaped, extension);
    free(escaped);
    return name;
}
