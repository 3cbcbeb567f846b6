#include "grader/class/ledger/verdicts.h"

#include <stdlib.h>
#include <string.h>

enum { CHECK_DIGITS = 12 };

Grading grading_of(const ResultsStore *store, const Course *course,
                   const LedgerAssignment *assignment, const char *chapter, Sha256 file) {
    const uint64_t *fixed =
        course_fixed_seed(course, course_find_assignment(course, assignment->name));
    const double *weights =
        assignment->closed != NULL ? assignment->closed->close.criteria : course->scoring.weights;
    return (Grading){.chapter = chapter,
                     .exercise = store_find_exercise(store, chapter),
                     .file = file,
                     .seed = fixed != NULL ? *fixed : assignment->seed,
                     .is_seed_fixed = fixed != NULL,
                     .device = course->scoring.device,
                     .weights = weights,
                     .skips_speed = weights[CRITERION_SPEED] == 0};
}

Sha256 grading_record_key(const ResultsStore *store, const Grading *grading) {
    if (grading->exercise == NULL)
        return (Sha256){0};
    char *all =
        text_format("%s %s %s %llu %s %d %s", grading->chapter, grading->exercise->revision.hex,
                    grading->file.hex, (unsigned long long)grading->seed, grading->device,
                    grading->skips_speed, store->engine);
    Sha256 key = sha256_of_string(all);
    free(all);
    return key;
}

static bool has_settings(const VerdictEvent *verdict, const Grading *grading) {
    return strcmp(verdict->device, grading->device) == 0 &&
           (!grading->is_seed_fixed || verdict->seed == grading->seed) &&
           (!verdict->skips_speed || grading->skips_speed);
}

// A record that is missing has no criteria, so it scores as not graded.
static FileVerdict read_verdict(const ResultsStore *store, const Grading *grading, Sha256 key,
                                Text *error) {
    VerdictRecord record;
    bool exists = store_load_record(store, &key, &record, error);
    FileVerdict verdict = {.record = key, .score = score_weigh(record.criteria, grading->weights)};
    verdict.status = verdict.score.not_graded == 0 ? VERDICT_UNRECORDED
                     : !exists || record_needs_retry(&record, grading->weights)
                         ? VERDICT_NEEDED
                         : VERDICT_IMPOSSIBLE;
    record_free(&record);
    return verdict;
}

// The latest verdict in the ledger that is complete under the weights. `event` is NULL if none is.
static FileVerdict find_recorded(const ResultsStore *store, const Grading *grading,
                                 bool needs_settings, Text *error) {
    for (const Event *event = ledger_find_verdict(&store->ledger, grading->chapter, &grading->file);
         event != NULL; event = event->previous) {
        if (needs_settings && !has_settings(&event->verdict, grading))
            continue;
        FileVerdict verdict = read_verdict(store, grading, event->verdict.record, error);
        if (verdict.score.not_graded == 0)
            return (FileVerdict){VERDICT_STANDS, event, verdict.record, verdict.score};
        // An earlier verdict must not come back because its replacement has been deleted.
        if (needs_settings)
            break;
    }
    return (FileVerdict){0};
}

FileVerdict verdicts_find(const ResultsStore *store, const Grading *grading, Text *error) {
    FileVerdict standing = find_recorded(store, grading, true, error);
    if (standing.event != NULL)
        return standing;
    FileVerdict fresh = read_verdict(store, grading, grading_record_key(store, grading), error);
    if (grading->exercise == NULL)
        fresh.status = VERDICT_IMPOSSIBLE;
    if (fresh.status == VERDICT_UNRECORDED)
        return fresh;
    FileVerdict set_aside = find_recorded(store, grading, false, error);
    set_aside.status = fresh.status;
    return set_aside.event != NULL ? set_aside : fresh;
}

void verdicts_add(ResultsStore *store, const Grading *grading, Sha256 key, bool is_regrade) {
    Event *event = event_new(EVENT_VERDICT, NULL, NULL);
    event->verdict =
        (VerdictEvent){.chapter = event_text(grading->chapter),
                       .file = grading->file,
                       .record = key,
                       .engine = text_copy(store->engine),
                       .check = text_format("%.*s", CHECK_DIGITS, grading->exercise->revision.hex),
                       .seed = grading->seed,
                       .device = event_text(grading->device),
                       .skips_speed = grading->skips_speed,
                       .is_regrade = is_regrade};
    ledger_add(&store->ledger, event);
}
