#include "grader/class/policy/given_times.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/policy/students.h"
#include "grader/course/date.h"

// Enters each submitter in the roster, and returns their indexes there. The caller frees them.
static size_t *enter_submitters(Roster *roster, const Course *course, const Download *download) {
    size_t *people = memory_new(download->count, sizeof *people);
    for (size_t i = 0; i < download->count; i++) {
        const Identity *identity = &download->submissions[i].identity;
        long index = students_find_alias(roster, course, identity);
        bool is_ambiguous;
        people[i] = index >= 0 ? (size_t)index : roster_enter(roster, identity, &is_ambiguous);
        roster_add_alias(roster, identity->name, (long)people[i]);
    }
    return people;
}

// Returns a time for each person in the roster, or 0. A download holds each student's last
// submission, so the latest of their rows is its time. The caller frees the result.
static time_t *find_latest_times(const GivenTimes *given, NoteList *notes) {
    const SubmissionTimes *times = given->times;
    time_t *latest = memory_new(given->roster->count, sizeof *latest);
    for (const SubmissionTime *row = times->items; row < times->items + times->count; row++) {
        long person = roster_find(given->roster, row->student);
        if (person < 0)
            notes_add(notes, NOTE_UNUSED, "%s: row %d was not used: \"%s\" is %s", given->path,
                      row->row, row->student,
                      person == ROSTER_SEVERAL ? "more than one student" : "not in the download");
        else if (row->submitted_at > latest[person])
            latest[person] = row->submitted_at;
    }
    return latest;
}

static const char *team_of(const GivenTimes *given, size_t person) {
    const Assignment *rules = course_find_assignment(given->course, given->assignment->name);
    return rules != NULL && rules->teams == TEAMS_YES
               ? roster_team(given->roster, &given->roster->people[person], rules->name, true)
               : NULL;
}

// The latest time of the person's teammates who are not in the download themselves, or 0.
static time_t find_team_time(const GivenTimes *given, size_t person, const time_t *latest,
                             const bool *has_sent) {
    const char *team = team_of(given, person);
    time_t found = 0;
    for (size_t other = 0; team != NULL && other < given->roster->count; other++) {
        const char *other_team =
            latest[other] > found && !has_sent[other] ? team_of(given, other) : NULL;
        if (other_team != NULL && name_is_same(team, other_team))
            found = latest[other];
    }
    return found;
}

// The earliest time that the ledger has for this file from this submitter, or 0.
static time_t find_known_time(const Submitter *submitter, const ChosenFile *chosen) {
    const ChapterWork *work = submitter_find_work(submitter, chosen->exercise->name);
    time_t earliest = 0;
    for (size_t i = 0; work != NULL && i < work->arrival_count; i++) {
        const SubmittedFile *file = &work->arrivals[i]->arrival.file;
        if (strcmp(file->sha256.hex, chosen->file.sha256.hex) == 0 && file->submitted_at != 0 &&
            (earliest == 0 || file->submitted_at < earliest))
            earliest = file->submitted_at;
    }
    return earliest;
}

// A file keeps its earliest time. If no file of the submission is new, a later time may have been
// meant as a correction, so the instructor must hear that it changes nothing.
static void note_later_time(const GivenTimes *given, const Submission *submission,
                            NoteList *notes) {
    char *key = submitter_key(&submission->identity);
    const Submitter *submitter = ledger_find_submitter(given->ledger, key);
    free(key);
    time_t known = 0, when = submission->stamp.submitted_at;
    for (size_t i = 0; submitter != NULL && i < submission->file_count; i++) {
        time_t earlier = find_known_time(submitter, &submission->files[i]);
        if (earlier == 0 || earlier >= when)
            return;
        known = earlier > known ? earlier : known;
    }
    if (known != 0)
        notes_add(notes, NOTE_LATE,
                  "%s: the time of %s, %s, was not used: the same files came at %s, and a file "
                  "keeps its earliest time. If that was wrong, give the days late in overrides.csv",
                  given->path, submission->identity.name, date_text(when).chars,
                  date_text(known).chars);
}

void given_times_apply(const GivenTimes *given, Download *download) {
    size_t *people = enter_submitters(given->roster, given->course, download);
    time_t *latest = find_latest_times(given, &download->notes);
    bool *has_sent = memory_new(given->roster->count, sizeof *has_sent);
    for (size_t i = 0; i < download->count; i++)
        has_sent[people[i]] = true;
    for (size_t i = 0; i < download->count; i++) {
        Submission *submission = &download->submissions[i];
        time_t when = latest[people[i]] != 0 ? latest[people[i]]
                                             : find_team_time(given, people[i], latest, has_sent);
        if (when != 0 && submission->stamp.submitted_at == 0) {
            submission_set_time(submission, when);
            note_later_time(given, submission, &download->notes);
        }
    }
    free(has_sent);
    free(latest);
    free(people);
}
