#include "common/sim/checks/order/stream_history.h"

#include <stdlib.h>

#include "common/base/memory.h"

Timeline *timeline_new(void) {
    return memory_new(1, sizeof(Timeline));
}

void timeline_free(Timeline *timeline) {
    if (timeline != NULL)
        free(timeline->latest);
    free(timeline);
}

static void widen(Timeline *timeline, size_t stream_count) {
    if (stream_count <= timeline->stream_count)
        return;
    timeline->latest = memory_resize(timeline->latest, stream_count, sizeof(Time));
    while (timeline->stream_count < stream_count)
        timeline->latest[timeline->stream_count++] = 0;
}

void timeline_follow(Timeline *later, const Timeline *earlier) {
    widen(later, earlier->stream_count);
    for (size_t i = 0; i < earlier->stream_count; i++)
        if (later->latest[i] < earlier->latest[i])
            later->latest[i] = earlier->latest[i];
    if (later->works_before < earlier->works_before)
        later->works_before = earlier->works_before;
}

void timeline_record(Timeline *event, const Timeline *stream) {
    event->stream_count = 0;
    event->works_before = 0;
    timeline_follow(event, stream);
}

void history_init(History *history) {
    *history = (History){.first_time = 1, .next_time = 1};
}

void history_free(History *history) {
    free(history->host.latest);
    free(history->works);
    free(history->owners);
}

// The place in `works` of the first that the timeline does not hold.
static size_t first_missing(const History *history, const Timeline *timeline) {
    size_t at = 0;
    if (timeline->works_before > history->works_forgotten)
        at = timeline->works_before - history->works_forgotten;
    while (at < history->work_count && timeline_holds(timeline, &history->works[at]))
        at++;
    return at;
}

bool history_is_settled(const History *history) {
    return first_missing(history, &history->host) == history->work_count;
}

void history_wait_for_all(History *history) {
    free(history->works);
    free(history->owners);
    history->works = NULL;
    history->owners = NULL;
    history->works_forgotten += history->work_count;
    history->work_count = 0;
    history->first_time = history->next_time;
}

Work *history_begin(History *history, Timeline *stream) {
    history->host.works_before = history->works_forgotten + first_missing(history, &history->host);
    if (history_is_settled(history))
        history_wait_for_all(history);
    if (stream->stream == 0)
        stream->stream = ++history->stream_count;
    timeline_follow(stream, &history->host);
    history->stream = stream;
    history->first_rival = first_missing(history, stream);
    history->start = history_tick(history, 0);
    stream->works_before = history->works_forgotten + history->first_rival;
    widen(stream, stream->stream + 1);
    stream->latest[stream->stream] = history->start;

    history->works = memory_grow(history->works, history->work_count, sizeof(Work));
    Work *work = &history->works[history->work_count++];
    *work = (Work){.first_time = history->start, .stream = stream->stream};
    history->floor = stamp_floor(history->works[history->first_rival].first_time);
    return work;
}

Time history_tick(History *history, uint64_t owner) {
    size_t count = history->next_time - history->first_time;
    history->owners = memory_grow(history->owners, count, sizeof *history->owners);
    history->owners[count] = owner;
    return history->next_time++;
}

const Work *history_work_at(const History *history, Time time) {
    size_t low = history->first_rival, high = history->work_count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (history->works[middle].first_time <= time)
            low = middle;
        else
            high = middle - 1;
    }
    return &history->works[low];
}
