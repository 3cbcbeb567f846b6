#include "grader/class/policy/versions.h"

#include <string.h>
#include <strings.h>

#include "common/base/memory.h"

FileVersion *versions_find(const FileVersions *versions, const char *digits) {
    for (size_t i = 0; i < versions->count && *digits != '\0'; i++)
        if (strncasecmp(versions->items[i].file.sha256.hex, digits, strlen(digits)) == 0)
            return &versions->items[i];
    return NULL;
}

// A file that is sent again unchanged keeps its earliest time.
static void add_times(FileVersion *version, const SubmittedFile *file) {
    SubmittedFile *known = &version->file;
    if (file->submitted_at != 0 &&
        (known->submitted_at == 0 || file->submitted_at < known->submitted_at))
        known->submitted_at = file->submitted_at;
    known->is_marked_late |= file->is_marked_late;
    if (file->unreadable_time != NULL)
        known->unreadable_time = file->unreadable_time;
    version->latest =
        stamp_latest(version->latest, (SubmissionStamp){file->submitted_at, file->attachment});
}

static void add_arrival(FileVersions *versions, const Event *event, LayoutKind layout,
                        const char *team) {
    const SubmittedFile *file = &event->arrival.file;
    FileVersion *version = versions_find(versions, file->sha256.hex);
    if (version == NULL) {
        versions->items = memory_grow(versions->items, versions->count, sizeof *version);
        version = &versions->items[versions->count++];
        version->file = *file;
    }
    if (version->first == NULL || event->download_number < version->first->download_number) {
        version->first = event;
        // Only an arrival from an older release's results has a reason. Their order must stand.
        version->is_by_hand = layout == LAYOUT_PLAIN && event->reason == NULL;
    }
    if (stamp_compare((SubmissionStamp){file->submitted_at, file->attachment}, version->latest) >=
        0) {
        version->file.path = file->path;
        version->notes = &event->arrival.notes;
    }
    add_times(version, file);
    if (version->file.team == NULL)
        version->file.team = file->team != NULL ? file->team : (char *)team;
    version->is_work |= event->arrival.is_work;
    version->is_marked_on_time |= layout == LAYOUT_CANVAS && !file->is_marked_late;
}

void versions_add(FileVersions *versions, const Submitter *submitter, const LedgerAssignment *owner,
                  const char *chapter, const char *team) {
    const ChapterWork *work = submitter_find_work(submitter, chapter);
    for (size_t i = 0; work != NULL && i < work->arrival_count; i++)
        if (arrival_counts(work->arrivals[i], owner))
            add_arrival(versions, work->arrivals[i], submitter->identity.layout, team);
}

// Whether it is a candidate, and no other candidate is known to have been sent later.
static bool may_be_newest(const FileVersions *versions, const FileVersion *version) {
    for (size_t i = 0; i < versions->count; i++)
        if (versions->items[i].is_candidate &&
            stamp_compare(versions->items[i].latest, version->latest) > 0)
            return false;
    return version->is_candidate;
}

static bool arrived_later(const FileVersion *a, const FileVersion *b) {
    return a->first->download_number > b->first->download_number;
}

// For two files whose times cannot be compared.
static bool is_preferred(const FileVersion *a, const FileVersion *b) {
    return a->is_by_hand != b->is_by_hand ? a->is_by_hand : arrived_later(a, b);
}

FileVersion *versions_newest(const FileVersions *versions) {
    FileVersion *newest = NULL, *any = NULL;
    for (FileVersion *each = versions->items; each < versions->items + versions->count; each++) {
        if (may_be_newest(versions, each) && (newest == NULL || is_preferred(each, newest)))
            newest = each;
        if (each->is_candidate && (any == NULL || is_preferred(each, any)))
            any = each;
    }
    // If the times contradict the attachment ids, every file may be older than another.
    return newest != NULL ? newest : any;
}

// Work that is given by hand after a download is a correction to it, and a folder that is given
// again has been updated.
static bool replaces(const FileVersion *newer, const FileVersion *older) {
    return arrived_later(newer, older) && ((newer->is_by_hand && !older->is_by_hand) ||
                                           strcmp(newer->first->source->download.source,
                                                  older->first->source->download.source) == 0);
}

const FileVersion *versions_rival(const FileVersions *versions, const FileVersion *newest) {
    for (FileVersion *each = versions->items; each < versions->items + versions->count; each++) {
        bool earns_the_same = version_has_verdict(each) && version_has_verdict(newest) &&
                              each->verdict.score.earned == newest->verdict.score.earned &&
                              each->lateness.days == newest->lateness.days;
        if (each != newest && may_be_newest(versions, each) && !replaces(newest, each) &&
            !earns_the_same)
            return each;
    }
    return NULL;
}

bool version_has_verdict(const FileVersion *version) {
    return version->verdict.score.not_graded == 0;
}

char *version_describe(const FileVersion *version) {
    return text_format("%s (%.*s)", version->file.path, SHORT_HASH_DIGITS,
                       version->file.sha256.hex);
}
