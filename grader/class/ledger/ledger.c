#include "grader/class/ledger/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static void assignment_free(LedgerAssignment *assignment) {
    free(assignment->name);
    strings_free(&assignment->chapters);
    notes_free(&assignment->notes);
    worksheet_free(&assignment->worksheet);
}

static void submitter_free(Submitter *submitter) {
    for (size_t i = 0; i < submitter->work_count; i++) {
        ChapterWork *work = &submitter->work[i];
        free(work->chapter);
        submitted_file_free(&work->latest.file);
        submitted_file_free(&work->graded.file);
        notes_free(&work->notes);
    }
    for (size_t i = 0; i < submitter->entry_count; i++) {
        free(submitter->entries[i].assignment);
        free(submitter->entries[i].feedback_prefix);
        notes_free(&submitter->entries[i].notes);
    }
    free(submitter->work);
    free(submitter->entries);
    identity_free(&submitter->identity);
    ungraded_free(&submitter->ungraded);
}

void ledger_free(Ledger *ledger) {
    for (size_t i = 0; i < ledger->assignment_count; i++)
        assignment_free(&ledger->assignments[i]);
    for (size_t i = 0; i < ledger->submitter_count; i++)
        submitter_free(&ledger->submitters[i]);
    free(ledger->assignments);
    free(ledger->submitters);
    free(ledger->course_path);
    string_map_free(&ledger->index_by_key);
    strings_free(&ledger->published);
    *ledger = (Ledger){0};
}

LedgerAssignment *ledger_find_assignment(const Ledger *ledger, const char *name) {
    for (size_t i = 0; i < ledger->assignment_count; i++)
        if (strcmp(ledger->assignments[i].name, name) == 0)
            return &ledger->assignments[i];
    return NULL;
}

LedgerAssignment *ledger_ensure_assignment(Ledger *ledger, const char *name) {
    LedgerAssignment *assignment = ledger_find_assignment(ledger, name);
    if (assignment == NULL) {
        ledger->assignments =
            memory_grow(ledger->assignments, ledger->assignment_count, sizeof *assignment);
        assignment = &ledger->assignments[ledger->assignment_count++];
        assignment->name = text_copy(name);
    }
    return assignment;
}

void ledger_remove_assignment(Ledger *ledger, size_t index) {
    LedgerAssignment *assignment = &ledger->assignments[index];
    assignment_free(assignment);
    memmove(assignment, assignment + 1, (--ledger->assignment_count - index) * sizeof *assignment);
}

bool ledger_has_chapter(const Ledger *ledger, const char *chapter) {
    for (size_t i = 0; i < ledger->assignment_count; i++)
        if (strings_find(&ledger->assignments[i].chapters, chapter) >= 0)
            return true;
    return false;
}

char *submitter_key(const Identity *identity) {
    return text_format("%s %s", layout_names[identity->layout], identity->id);
}

Submitter *ledger_ensure_submitter(Ledger *ledger, const Identity *identity) {
    char *key = submitter_key(identity);
    if (!string_map_has(&ledger->index_by_key, key)) {
        string_map_set(&ledger->index_by_key, key, (long)ledger->submitter_count);
        ledger->submitters =
            memory_grow(ledger->submitters, ledger->submitter_count, sizeof(Submitter));
        ledger->submitters[ledger->submitter_count++].identity =
            identity_new(identity->layout, identity->id, "");
    }
    Submitter *submitter = &ledger->submitters[string_map_get(&ledger->index_by_key, key)];
    free(key);
    identity_set(&submitter->identity.name, identity->name);
    identity_set(&submitter->identity.email, identity->email);
    identity_set(&submitter->identity.student_id, identity->student_id);
    submitter->identity.has_namesake |= identity->has_namesake;
    return submitter;
}

ChapterWork *submitter_find_work(const Submitter *submitter, const char *chapter) {
    for (size_t i = 0; i < submitter->work_count; i++)
        if (strcmp(submitter->work[i].chapter, chapter) == 0)
            return &submitter->work[i];
    return NULL;
}

ChapterWork *submitter_ensure_work(Submitter *submitter, const char *chapter) {
    ChapterWork *work = submitter_find_work(submitter, chapter);
    if (work == NULL) {
        submitter->work = memory_grow(submitter->work, submitter->work_count, sizeof *work);
        work = &submitter->work[submitter->work_count++];
        work->chapter = text_copy(chapter);
    }
    return work;
}

AssignmentEntry *submitter_find_entry(const Submitter *submitter, const char *assignment) {
    for (size_t i = 0; i < submitter->entry_count; i++)
        if (strcmp(submitter->entries[i].assignment, assignment) == 0)
            return &submitter->entries[i];
    return NULL;
}

AssignmentEntry *submitter_ensure_entry(Submitter *submitter, const char *assignment) {
    AssignmentEntry *entry = submitter_find_entry(submitter, assignment);
    if (entry == NULL) {
        submitter->entries = memory_grow(submitter->entries, submitter->entry_count, sizeof *entry);
        entry = &submitter->entries[submitter->entry_count++];
        entry->assignment = text_copy(assignment);
    }
    return entry;
}

void work_mark_graded(ChapterWork *work) {
    submitted_file_free(&work->graded.file);
    work->graded = (FileVersion){submitted_file_copy(&work->latest.file), work->latest.record_key};
    work->has_graded = true;
}
