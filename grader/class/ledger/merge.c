#include "grader/class/ledger/merge.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission_json.h"
#include "grader/class/support/escape.h"
#include "grader/class/support/notes.h"
#include "grader/class/support/string_map.h"

typedef struct {
    Ledger *ledger;
    const Course *course;
    const ExerciseList *exercises;
    const Download *download;
} Merge;

static bool has_work(const Submission *submission, const char *chapter) {
    const ChosenFile *chosen = submission_file(submission, chapter);
    return chosen != NULL && chosen->is_work;
}

static bool anyone_has_work(const Download *download, const char *chapter) {
    for (size_t i = 0; i < download->count; i++)
        if (has_work(&download->submissions[i], chapter))
            return true;
    return false;
}

// How many submissions have work for at least one of the chapters.
static size_t count_with_work(const Download *download, const StringList *chapters) {
    size_t count = 0;
    for (size_t i = 0; i < download->count; i++) {
        bool any = false;
        for (size_t c = 0; c < chapters->count; c++)
            any |= has_work(&download->submissions[i], chapters->items[c]);
        count += any;
    }
    return count;
}

// A whole workbook sent for the second assignment also holds the first one's files, and may hold
// the third's. So an assignment is a candidate only if it has over half as many submissions as the
// most common one. Among several candidates, those that are new to the ledger are chosen.
static void infer_assignments(const Ledger *ledger, const Course *course, const Download *download,
                              StringList *names) {
    size_t *counts = memory_new(course->assignment_count, sizeof *counts), most = 0, candidates = 0;
    for (size_t i = 0; i < course->assignment_count; i++) {
        counts[i] = count_with_work(download, &course->assignments[i].chapters);
        most = counts[i] > most ? counts[i] : most;
    }
    for (size_t i = 0; i < course->assignment_count; i++)
        candidates += 2 * counts[i] > most;
    for (size_t i = 0; i < course->assignment_count; i++) {
        const char *name = course->assignments[i].name;
        bool is_new = ledger_find_assignment(ledger, name) == NULL;
        if (course->assignment_count == 1 || (2 * counts[i] > most && (candidates == 1 || is_new)))
            strings_add(names, "%s", name);
    }
    free(counts);
}

// A download that is given again is for the same assignments as the first time.
static void recall_assignments(const Ledger *ledger, const Course *course, const Download *download,
                               StringList *names) {
    for (size_t i = 0; i < ledger->assignment_count; i++) {
        const LedgerAssignment *assignment = &ledger->assignments[i];
        if (strcmp(assignment->download_hash.hex, download->hash.hex) == 0 &&
            course_find_assignment(course, assignment->name) != NULL)
            strings_add(names, "%s", assignment->name);
    }
}

bool merge_choose_assignments(const Ledger *ledger, const Course *course, const Download *download,
                              const char *wanted, StringList *names, Text *error) {
    if (course->assignment_count == 0) {
        char *name = escape_text(wanted != NULL ? wanted : UNNAMED_ASSIGNMENT);
        strings_add(names, "%s", name);
        free(name);
    } else if (wanted == NULL) {
        recall_assignments(ledger, course, download, names);
        if (names->count == 0)
            infer_assignments(ledger, course, download, names);
    } else if (course_find_assignment(course, wanted) != NULL) {
        strings_add(names, "%s", course_find_assignment(course, wanted)->name);
    }
    if (names->count > 0)
        return true;
    text_add(error, "%s Give --assignment one of:",
             wanted ? "the course file has no such assignment."
                    : "cannot tell which assignment this download is.");
    for (size_t i = 0; i < course->assignment_count; i++)
        text_add(error, "%s %s", i ? "," : "", course->assignments[i].name);
    return false;
}

// The course file decides, if it has assignments. Otherwise an assignment keeps its chapters, and
// gains each one that has work in this download and is in no other assignment.
static bool belongs_to(const Merge *merge, const char *chapter, const char *name) {
    if (merge->course->assignment_count > 0) {
        const Assignment *owner = course_assignment_of(merge->course, chapter);
        return owner != NULL && strcmp(owner->name, name) == 0;
    }
    const LedgerAssignment *known = ledger_find_assignment(merge->ledger, name);
    return (known != NULL && strings_find(&known->chapters, chapter) >= 0) ||
           (!ledger_has_chapter(merge->ledger, chapter) &&
            anyone_has_work(merge->download, chapter));
}

static void remove_chapters(StringList *chapters, const StringList *unwanted) {
    StringList kept = {0};
    for (size_t i = 0; i < chapters->count; i++)
        if (strings_find(unwanted, chapters->items[i]) < 0)
            strings_add(&kept, "%s", chapters->items[i]);
    strings_free(chapters);
    *chapters = kept;
}

// The course file may have moved chapters here from other assignments since the last download.
// An assignment that is left with none is removed.
static LedgerAssignment *assign_chapters(const Merge *merge, const char *name) {
    StringList chapters = {0};
    for (size_t i = 0; i < merge->exercises->count; i++)
        if (belongs_to(merge, merge->exercises->items[i].name, name))
            strings_add(&chapters, "%s", merge->exercises->items[i].name);
    for (size_t i = merge->ledger->assignment_count; i-- > 0;) {
        LedgerAssignment *other = &merge->ledger->assignments[i];
        remove_chapters(&other->chapters, &chapters);
        if (other->chapters.count == 0 && strcmp(other->name, name) != 0)
            ledger_remove_assignment(merge->ledger, i);
    }
    LedgerAssignment *assignment = ledger_ensure_assignment(merge->ledger, name);
    strings_free(&assignment->chapters);
    assignment->chapters = chapters;
    return assignment;
}

// Without assignments in the course file, a download covers only the chapters that someone in it
// worked on, or all of them if nobody worked on any.
static StringList covered_chapters(const Merge *merge, const StringList *chapters) {
    bool covers_all =
        merge->course->assignment_count > 0 || count_with_work(merge->download, chapters) == 0;
    StringList covered = {0};
    for (size_t i = 0; i < chapters->count; i++)
        if (covers_all || anyone_has_work(merge->download, chapters->items[i]))
            strings_add(&covered, "%s", chapters->items[i]);
    return covered;
}

static void replace_notes(NoteList *notes, const NoteList *with) {
    notes_free(notes);
    notes_add_all(notes, with);
}

// An older file never replaces a newer one, and a file that is not work never replaces work.
static void merge_file(ChapterWork *work, const ChosenFile *chosen, long arrival) {
    SubmittedFile *latest = &work->latest.file;
    bool is_same = strcmp(latest->sha256.hex, chosen->file.sha256.hex) == 0;
    time_t old_time = latest->submitted_at, new_time = chosen->file.submitted_at;
    if ((!is_same && new_time > 0 && new_time < old_time) || (work->is_work && !chosen->is_work))
        return;
    submitted_file_free(latest);
    work->latest = (FileVersion){.file = submitted_file_copy(&chosen->file)};
    if (is_same && new_time == 0)
        latest->submitted_at = old_time;
    work->is_work = chosen->is_work;
    work->arrival = arrival;
    replace_notes(&work->notes, &chosen->notes);
}

static void merge_submission(Ledger *ledger, const Submission *submission, const char *name,
                             const StringList *chapters) {
    Submitter *submitter = ledger_ensure_submitter(ledger, &submission->identity);
    AssignmentEntry *entry = submitter_ensure_entry(submitter, name);
    replace_notes(&entry->notes, &submission->notes);
    free(entry->feedback_prefix);
    entry->feedback_prefix = text_copy(submission->feedback_prefix);
    for (size_t i = 0; i < chapters->count; i++) {
        const char *chapter = chapters->items[i];
        const ChosenFile *chosen = submission_file(submission, chapter);
        if (chosen != NULL)
            merge_file(submitter_ensure_work(submitter, chapter), chosen, ledger->download_count);
        ungraded_set(&submitter->ungraded, chapter,
                     chosen != NULL ? NULL : submission_ungraded_reason(submission, chapter));
    }
}

// Returns how many chapters the assignment has.
static size_t merge_assignment(const Merge *merge, const char *name) {
    LedgerAssignment *assignment = assign_chapters(merge, name);
    replace_notes(&assignment->notes, &merge->download->notes);
    assignment->download_hash = merge->download->hash;
    StringList covered = covered_chapters(merge, &assignment->chapters);
    for (size_t i = 0; i < merge->download->count; i++)
        merge_submission(merge->ledger, &merge->download->submissions[i], name, &covered);
    strings_free(&covered);
    return assignment->chapters.count;
}

static void note_unused_work(Ledger *ledger, const Submission *submission, const char *name) {
    Submitter *submitter = ledger_ensure_submitter(ledger, &submission->identity);
    for (size_t i = 0; i < submission->file_count; i++) {
        const ChosenFile *chosen = &submission->files[i];
        const ChapterWork *kept = submitter_find_work(submitter, chosen->exercise->name);
        if (chosen->is_work &&
            (kept == NULL || strcmp(kept->latest.file.sha256.hex, chosen->file.sha256.hex) != 0))
            notes_add(&submitter_ensure_entry(submitter, name)->notes, NOTE_UNUSED,
                      "not used: %s (another file for %s stands, or it is not part of %s)",
                      chosen->file.path, chosen->exercise->name, name);
    }
}

// Two ids with one name in one download are two students, who must never be joined by name.
static void mark_namesakes(Download *download) {
    StringMap index_by_name = {0};
    for (size_t i = 0; i < download->count; i++) {
        Identity *identity = &download->submissions[i].identity;
        char *name = name_normalise(identity->name);
        long earlier = string_map_get(&index_by_name, name);
        Identity *other =
            earlier != STRING_MAP_ABSENT ? &download->submissions[earlier].identity : NULL;
        if (other != NULL && strcmp(other->id, identity->id) != 0)
            other->has_namesake = identity->has_namesake = true;
        string_map_set(&index_by_name, name, (long)i);
        free(name);
    }
    string_map_free(&index_by_name);
}

size_t merge_download(Ledger *ledger, const Course *course, const ExerciseList *exercises,
                      Download *download, const StringList *names) {
    mark_namesakes(download);
    ledger->download_count++;
    Merge merge = {ledger, course, exercises, download};
    size_t chapter_count = 0;
    for (size_t i = 0; i < names->count; i++)
        chapter_count += merge_assignment(&merge, names->items[i]);
    for (size_t i = 0; i < download->count; i++)
        note_unused_work(ledger, &download->submissions[i], names->items[0]);
    return chapter_count;
}
