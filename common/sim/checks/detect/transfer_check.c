#include "common/sim/checks/detect/transfer_check.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/checks/report/describe.h"
#include "common/sim/checks/report/race_report.h"

// Without a limit, streams that are never waited for would cost the square of their work.
enum { LOOK_BACK_WORKS = 1000 };

// What a transfer reads, or what it writes.
typedef struct {
    uint64_t start;
    size_t row_bytes, rows, pitch;
} Rows;

static Rows rows_of(const Transfer *transfer, bool written) {
    size_t pitch = written ? transfer->to_pitch : transfer->from_pitch;
    return (Rows){written ? transfer->to : transfer->from, transfer->row_bytes, transfer->rows,
                  transfer->rows > 1 && pitch > 0 ? pitch : transfer->row_bytes};
}

static bool rows_overlap(Rows rows, uint64_t start, uint64_t end) {
    if (end <= rows.start || start >= rows.start + (rows.rows - 1) * rows.pitch + rows.row_bytes)
        return false;
    // The first row that ends after `start`.
    size_t row = start < rows.start + rows.row_bytes
                     ? 0
                     : (start - rows.start - rows.row_bytes) / rows.pitch + 1;
    return rows.start + row * rows.pitch < end;
}

void transfer_find_rivals(DeviceChecks *checks) {
    const History *history = &checks->history;
    free(checks->rivals);
    checks->rivals = NULL;
    checks->rival_count = 0;
    size_t first = history->first_rival;
    if (history->work_count - first > LOOK_BACK_WORKS)
        first = history->work_count - LOOK_BACK_WORKS;
    for (size_t i = first; i < history->work_count; i++) {
        const Work *work = &history->works[i];
        if (work->kernel_name != NULL || timeline_holds(history->stream, work))
            continue;
        checks->rivals = memory_grow(checks->rivals, checks->rival_count, sizeof(const Work *));
        checks->rivals[checks->rival_count++] = work;
    }
}

static void check_rival(const Visit *visit, Party rival) {
    const WarpAccess *access = &visit->event->access;
    Rows rows = rows_of(&rival.transfer->transfer, rival.writes);
    if (!rows_overlap(rows, access->lowest, access->highest + access->bytes))
        return;
    Stamp stamp = stamp_make(order_now(&visit->block->order, visit->warp), visit->site,
                             access->kind == ACCESS_LOAD ? TOUCH_READ : TOUCH_WRITE);
    FOR_EACH_LANE(lane, visit->mask) {
        if (rows_overlap(rows, access->address[lane], access->address[lane] + access->bytes)) {
            race_report_streams(visit->checks, visit->allocation, (Party){.stamp = stamp + lane},
                                rival);
            return;
        }
    }
}

void transfer_check_rivals(const Visit *visit) {
    for (size_t i = 0; i < visit->checks->rival_count; i++) {
        check_rival(visit, (Party){.transfer = visit->checks->rivals[i], .writes = true});
        if (visit->event->access.kind != ACCESS_LOAD)
            check_rival(visit, (Party){.transfer = visit->checks->rivals[i], .writes = false});
    }
}

// A kernel's stamp on these bytes of the page that races with the running transfer, or 0.
static Stamp find_rival_stamp(const History *history, const Page *page, size_t first, size_t last,
                              bool writes) {
    int shift = page_cell_shift(page);
    for (Plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (page->planes[plane] == NULL ||
            (!writes && (plane == PLANE_READ || plane == PLANE_LATER_READ)))
            continue;
        for (size_t cell = first >> shift; cell <= last >> shift; cell++) {
            Stamp old = page->planes[plane][cell];
            if (old >= history->floor &&
                !timeline_holds(history->stream, history_work_at(history, stamp_time(old))))
                return old;
        }
    }
    return 0;
}

static void check_row(DeviceChecks *checks, Allocation *allocation, Party now, uint64_t start,
                      uint64_t end) {
    for (size_t i = 0; i < checks->rival_count; i++) {
        const Work *rival = checks->rivals[i];
        bool is_written = rows_overlap(rows_of(&rival->transfer, true), start, end);
        if (is_written ||
            (now.writes && rows_overlap(rows_of(&rival->transfer, false), start, end)))
            race_report_streams(checks, allocation, now,
                                (Party){.transfer = rival, .writes = is_written});
    }
    const Shadow *shadow = global_shadow(allocation);
    size_t last = end - 1 - shadow->base;
    for (size_t at = start - shadow->base; at <= last; at += PAGE_BYTES - at % PAGE_BYTES) {
        size_t page_last = at / PAGE_BYTES == last / PAGE_BYTES ? last : PAGE_BYTES - 1;
        Stamp old = find_rival_stamp(&checks->history, &shadow->pages[at / PAGE_BYTES],
                                     at % PAGE_BYTES, page_last % PAGE_BYTES, now.writes);
        if (old != 0)
            race_report_streams(checks, allocation, now, (Party){.stamp = old});
    }
}

static void check_races(DeviceChecks *checks, Allocation *allocation, Party now) {
    if (allocation == NULL || checks->history.first_rival == checks->history.work_count - 1)
        return;
    Rows rows = rows_of(&now.transfer->transfer, now.writes);
    for (size_t row = 0; row < rows.rows; row++) {
        uint64_t start = rows.start + row * rows.pitch;
        check_row(checks, allocation, now, start, start + rows.row_bytes);
    }
}

// Gaps in what is copied back are often padding, or room that was not needed. No data at all, or
// all but a short tail, is more likely a launch that failed or a grid that was rounded down.
static void check_copied_back(DeviceChecks *checks, Allocation *from, const Work *work) {
    enum { SHORTEST_WITH_TAIL = 64 };
    const Shadow *shadow = global_shadow(from);
    size_t offset = work->transfer.from - shadow->base, bytes = work->transfer.row_bytes;
    size_t head = shadow_run(shadow, offset, bytes, true), tail = bytes - head;
    if (tail == 0 || work->transfer.rows > 1 || from->pitch != 0 ||
        (head > 0 && (tail > head / 4 || bytes < SHORTEST_WITH_TAIL)) ||
        shadow_run(shadow, offset + head, tail, false) < tail)
        return;
    Report report = {.kind = KIND_UNWRITTEN_COPY, .rank = 1, .hold = HOLD_FOR_STREAMS};
    report.site = findings_call_site(&checks->findings, &work->called_at);
    text_add(&report.summary, "nothing has written %s %zu byte%s that this copies from ",
             head > 0 ? "the last" : "the", tail, plural(tail));
    describe_allocation(&report.summary, &checks->findings, from, report.site);
    text_add(&report.advice,
             head > 0 ? "If they should hold results, the grid may be too small. Dividing integers "
                        "rounds down, so use (n + threads - 1) / threads blocks."
                      : "If they should hold results, check that the launch succeeded, with "
                        "cudaGetLastError(), and that this is the array that the kernel writes.");
    findings_add(&checks->findings, &report);
}

// A copy within the device carries unwritten bytes along as unwritten.
static void mark_row(Allocation *to, uint64_t to_address, Allocation *from, uint64_t from_address,
                     size_t bytes) {
    Shadow *target = global_shadow(to);
    if (from == NULL || to->on_host) {
        shadow_mark(target, to_address - target->base, bytes, true);
        return;
    }
    const Shadow *source = global_shadow(from);
    bool written = true;
    for (size_t done = 0; done < bytes; written = !written) {
        size_t run = shadow_run(source, from_address - source->base + done, bytes - done, written);
        shadow_mark(target, to_address - target->base + done, run, written);
        done += run;
    }
}

static Allocation *allocation_of(const DeviceChecks *checks, Rows rows) {
    Allocation *found = heap_find(checks->heap, rows.start);
    size_t bytes = (rows.rows - 1) * rows.pitch + rows.row_bytes;
    return found != NULL && allocation_holds(found, rows.start, bytes) ? found : NULL;
}

void transfer_check(DeviceChecks *checks, Timeline *stream, const Transfer *transfer) {
    if (transfer->rows == 0 || transfer->row_bytes == 0)
        return;
    Work *work = history_begin(&checks->history, stream);
    work->transfer = *transfer;
    work->called_at = stack_capture();
    transfer_find_rivals(checks);

    Rows target = rows_of(transfer, true), source = rows_of(transfer, false);
    Allocation *to = allocation_of(checks, target), *from = allocation_of(checks, source);
    check_races(checks, from, (Party){.transfer = work, .writes = false});
    check_races(checks, to, (Party){.transfer = work, .writes = true});
    if (from != NULL && (to == NULL || to->on_host))
        check_copied_back(checks, from, work);
    for (size_t row = 0; to != NULL && row < transfer->rows; row++)
        mark_row(to, target.start + row * target.pitch, from, source.start + row * source.pitch,
                 transfer->row_bytes);
}
