#include "common/sim/checks/report/race_report.h"

#include <inttypes.h>

#include "common/sim/checks/report/describe.h"

Reach race_reach(const Visit *visit, Stamp old) {
    const History *history = &visit->checks->history;
    if (stamp_time(old) < history->start)
        return REACH_STREAMS;
    uint64_t owner = history_owner(history, stamp_time(old));
    if (owner == visit->warp->owner)
        return REACH_WARP;
    return owner / BLOCK_MAX_WARPS == visit->block->order.number ? REACH_BLOCK : REACH_GRID;
}

static void add_thread(Text *text, const History *history, Stamp stamp) {
    const Work *work = history_work_at(history, stamp_time(stamp));
    uint64_t owner = history_owner(history, stamp_time(stamp));
    describe_thread(text, work->grid, work->block, owner / BLOCK_MAX_WARPS,
                    owner % BLOCK_MAX_WARPS * WARP_LANES + stamp_lane(stamp));
}

// The side that needs the other's value is the one that goes wrong, so the report stands there.
static int neediness(Touch touch) {
    return !touch_writes(touch) ? 2 : touch_updates(touch) ? 1 : 0;
}

// A read that came too early found nothing written, and racing stores may happen to agree.
static void explain_others(Findings *findings, const Report *report) {
    if (report->site != report->other_site)
        findings_explain(findings, KIND_UNWRITTEN_READ, report->site);
    findings_explain(findings, KIND_SAME_VALUE, report->site);
    findings_explain(findings, KIND_SAME_VALUE, report->other_site);
}

// Whether the source has the write, then a barrier, then the read: only a loop brings them
// together.
static bool is_across_barrier(const Visit *visit, const Report *report) {
    const Site *sites = visit->checks->findings.sites;
    const PtxLocation *barrier = visit->block->last_barrier;
    return barrier != NULL && sites[report->other_site].line < barrier->line &&
           barrier->line < sites[report->site].line;
}

static const char *advice_for(const Visit *visit, const Report *report, Stamp here, Stamp there,
                              Reach reach) {
    Touch a = stamp_touch(here), b = stamp_touch(there);
    if (!touch_is_plain(a) && !touch_is_plain(b) &&
        (a == TOUCH_BLOCK_ATOMIC || b == TOUCH_BLOCK_ATOMIC))
        return "An atomic whose name ends in _block is atomic only within one block. Use the plain "
               "form, such as atomicAdd, on memory that several blocks update.";
    if (touch_writes(a) && !touch_updates(a) && report->site == report->other_site)
        return "Whichever writes last wins, and that may differ from run to run. Each thread "
               "needs an element of its own: check the index, which for a whole grid is "
               "blockIdx.x * blockDim.x + threadIdx.x. If one result is wanted, let one thread "
               "write it, or use an atomic.";
    if (reach == REACH_GRID)
        return "Blocks run in any order, and __syncthreads() waits only for the threads of one "
               "block. Split the work into two launches, or write to a second array, so that no "
               "block changes what another one uses.";
    if (is_across_barrier(visit, report))
        return "A fast thread goes round the loop and writes the next values while a slow one is "
               "still using the old. Add a second __syncthreads(), after the last use and before "
               "the loop repeats.";
    if (report->kind == KIND_GLOBAL_RACE)
        return "Nothing makes one thread wait for the other, even within a warp, so either may "
               "come first. Write to a second array, or let one thread alone read and write each "
               "element. A __syncthreads() between the two orders only the threads of one block.";
    if (reach == REACH_WARP)
        return "The two threads are in one warp, but a warp need not run in lockstep, and "
               "`volatile` does not make it. Put __syncwarp() or __syncthreads() between the two "
               "accesses, or pass the value with __shfl_down_sync.";
    return "Nothing makes one thread wait for the other, so either may come first. Put "
           "__syncthreads() between the two accesses, where every thread of the block reaches it. "
           "In a loop, each round needs one.";
}

static void add_advice(Report *report, const Visit *visit, Stamp here, Stamp there, Reach reach,
                       Clash clash) {
    if (clash == CLASH_SAME_VALUE) {
        text_add(&report->advice, "The order does not matter, because the values are the same. If "
                                  "that is by design, all is well, though one thread could do it.");
        return;
    }
    if (clash == CLASH_LOST_UPDATE)
        text_add(&report->advice,
                 "An update such as `x += y` is a read and then a write. Two threads can read the "
                 "same old value, and then one update is lost. Use an atomic, as in "
                 "atomicAdd(&x, y), or give each thread an element of its own.");
    else
        text_add(&report->advice, "%s", advice_for(visit, report, here, there, reach));
    if (visit->checks->has_signalled ||
        (reach == REACH_GRID && clash == CLASH_PLAIN && visit->checks->has_used_global_atomics))
        text_add(&report->advice,
                 "\nIf a flag or a lock is meant to order them, call __threadfence() between "
                 "using the data and setting the flag or unlocking. Use atomics on the flag "
                 "itself. Without the fence it orders nothing, even if it is `volatile`.");
}

void race_report(const Visit *visit, Stamp now, Stamp old, Clash clash) {
    DeviceChecks *checks = visit->checks;
    Reach reach = race_reach(visit, old);
    if (reach == REACH_STREAMS && clash != CLASH_SAME_VALUE) {
        race_report_streams(checks, visit->allocation, (Party){.stamp = now},
                            (Party){.stamp = old});
        return;
    }
    // Of two stores, the one further down, so that each pair of lines is reported one way round.
    int lead = neediness(stamp_touch(old)) - neediness(stamp_touch(now));
    if (lead == 0)
        lead = checks->findings.sites[stamp_site(old)].line -
               checks->findings.sites[stamp_site(now)].line;
    Stamp here = lead > 0 ? old : now, there = lead > 0 ? now : old;
    Report report = {
        .kind = clash == CLASH_SAME_VALUE   ? KIND_SAME_VALUE
                : visit->allocation != NULL ? KIND_GLOBAL_RACE
                                            : KIND_SHARED_RACE,
        .site = stamp_site(here),
        .other_site = stamp_site(there),
        .rank = 1 + reach + (clash == CLASH_LOST_UPDATE ? REACH_STREAMS : 0),
        .hold = HOLD_FOR_KERNEL,
    };
    if (clash != CLASH_SAME_VALUE)
        explain_others(&checks->findings, &report);
    if (!findings_want(&checks->findings, &report))
        return;
    add_thread(&report.summary, &checks->history, here);
    text_add(&report.summary, " %s byte %" PRId64 " of ", describe_verb(stamp_touch(here)),
             describe_offset(visit, stamp_lane(now)));
    describe_memory(&report.summary, visit, stamp_lane(now), report.site);
    text_add(&report.summary, ", while ");
    add_thread(&report.summary, &checks->history, there);
    text_add(&report.summary, " %s %s on ", describe_verb(stamp_touch(there)),
             clash == CLASH_SAME_VALUE ? "the same value there" : "it");
    describe_line(&report.summary, &checks->findings, report.other_site, report.site);
    add_advice(&report, visit, here, there, reach, clash);
    findings_add(&checks->findings, &report);
}

static Touch party_touch(Party party) {
    return party.transfer == NULL ? stamp_touch(party.stamp)
           : party.writes         ? TOUCH_WRITE
                                  : TOUCH_READ;
}

static int party_site(DeviceChecks *checks, Party party) {
    return party.transfer == NULL
               ? stamp_site(party.stamp)
               : findings_call_site(&checks->findings, &party.transfer->called_at);
}

static void add_party(Text *text, const History *history, Party party) {
    if (party.transfer != NULL) {
        text_add(text, party.transfer->transfer.from == 0 ? "a memset" : "a copy");
    } else {
        add_thread(text, history, party.stamp);
        text_add(text, " of `%s`", history_work_at(history, stamp_time(party.stamp))->kernel_name);
    }
    text_add(text, " %s ", describe_verb(party_touch(party)));
}

void race_report_streams(DeviceChecks *checks, const Allocation *allocation, Party now, Party old) {
    bool is_old_here = neediness(party_touch(old)) > neediness(party_touch(now));
    Party here = is_old_here ? old : now, there = is_old_here ? now : old;
    Report report = {.kind = KIND_STREAM_RACE,
                     .site = party_site(checks, here),
                     .other_site = party_site(checks, there),
                     .rank = 1};
    explain_others(&checks->findings, &report);
    findings_explain(&checks->findings, KIND_UNWRITTEN_COPY, report.site);
    if (!findings_want(&checks->findings, &report))
        return;
    add_party(&report.summary, &checks->history, here);
    describe_allocation(&report.summary, &checks->findings, allocation, report.site);
    text_add(&report.summary, ", while in another stream ");
    add_party(&report.summary, &checks->history, there);
    text_add(&report.summary, "the same bytes on ");
    describe_line(&report.summary, &checks->findings, report.other_site, report.site);
    text_add(&report.advice,
             "Work in different streams may run in either order, or at once.\nPut both in one "
             "stream, or call cudaEventRecord after the first and cudaStreamWaitEvent before the "
             "second. If each stream should have its own part of the array, check the offsets.");
    findings_add(&checks->findings, &report);
}
