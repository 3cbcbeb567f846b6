#include "common/sim/model/kernel/launch_timer.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/model/hardware/min_max.h"
#include "common/sim/model/hardware/resource_schedule.h"
#include "common/sim/model/hardware/sm_schedule.h"

// Limits the memory for each warp. A kernel with more registers than this has some share a time.
enum { MAX_REGISTER_MASK = (1 << 16) - 1 };

typedef struct {
    double *arrives; // [register]
    double floor;    // Nothing starts earlier.
    double latest;   // The latest start so far.
    double slots;    // Instructions since the floor last rose. A warp issues one a cycle at best.
    double stored[SPACE_PARAMETER + 1]; // The latest store to each space.
    double loading_until;
    double timed_from; // The clock read that opened a timed stretch, or -1.
    uint64_t instructions;
} WarpClock;

// A block's times start where the last one's in its slot ended, so old registers need no clearing.
typedef struct {
    Seat seat;
    double origin, end;
    double slots;
    double busy[PIPE_COUNT];
    double *registers;
    WarpClock warps[BLOCK_MAX_WARPS];
} BlockClock;

struct Stopwatch {
    const DeviceProfile *profile;
    Traffic *traffic;
    Schedule schedule;
    Site *sites;
    int site_count;
    BlockClock *blocks; // [slot]
    int block_count;
    unsigned register_mask; // Registers of called functions wrap around, which blurs only timing.
    double first_cycle;
    Site *site;   // Of the instruction that is running,
    double start; // and when it started.
    LaunchTime time;
};

static BlockClock *block_of(const Stopwatch *watch, const Event *event) {
    return &watch->blocks[event->block->slot];
}

// Ends a stretch of code within which instructions may overtake each other.
static double settle(BlockClock *block, WarpClock *warp, double pause) {
    warp->floor = warp->latest = larger(warp->latest, warp->floor + warp->slots) + pause;
    block->slots += warp->slots;
    warp->slots = 0;
    return warp->floor;
}

static void deliver(const Stopwatch *watch, WarpClock *warp, const Event *event, double when) {
    const Instruction *instruction = event->instruction;
    for (int i = 0; i < instruction->written_count; i++)
        warp->arrives[(event->register_base + instruction->written[i]) & watch->register_mask] =
            when;
}

static void on_block_start(void *context, const Event *event) {
    Stopwatch *watch = context;
    size_t registers = watch->register_mask + 1;
    while (watch->block_count <= event->block->slot) {
        watch->blocks = memory_grow(watch->blocks, watch->block_count, sizeof(BlockClock));
        watch->blocks[watch->block_count++] = (BlockClock){
            .registers = memory_new(event->block->warp_count * registers, sizeof(double))};
    }
    BlockClock *block = block_of(watch, event);
    block->seat = schedule_take(&watch->schedule);
    block->origin = block->end += watch->profile->latency.link; // Past any load left in flight.
    block->slots = 0;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        block->busy[pipe] = 0;
    for (int i = 0; i < event->block->warp_count; i++)
        block->warps[i] = (WarpClock){
            .arrives = &block->registers[i * registers], .floor = block->origin, .timed_from = -1};
}

static void on_block_end(void *context, const Event *event) {
    Stopwatch *watch = context;
    BlockClock *block = block_of(watch, event);
    for (WarpClock *warp = block->warps; warp < block->warps + event->block->warp_count; warp++) {
        block->end = larger(block->end, settle(block, warp, 0));
        watch->time.longest_warp_instructions =
            larger(watch->time.longest_warp_instructions, warp->instructions);
    }
    block->busy[PIPE_ISSUE] = block->slots * watch->profile->cost.issue;
    block->busy[PIPE_DISPATCH] = watch->profile->cost.block;
    schedule_leave(&watch->schedule, block->seat,
                   block->end - block->origin + watch->profile->latency.block, block->busy);
}

static void on_instruction(void *context, const Event *event) {
    Stopwatch *watch = context;
    const Instruction *instruction = event->instruction;
    BlockClock *block = block_of(watch, event);
    WarpClock *warp = &block->warps[event->warp];
    Site *site = watch->site = &watch->sites[instruction->index];
    if (site->location != event->location)
        site_open(site, event, watch->profile, watch->traffic->ledger);
    site->runs++;
    site->lanes += lane_count(event->mask);
    double start = warp->floor;
    for (int i = 0; i < instruction->read_count; i++)
        start = larger(
            start,
            warp->arrives[(event->register_base + instruction->read[i]) & watch->register_mask]);
    deliver(watch, warp, event, start + site->latency);
    watch->start = start;
    // A move is no instruction on hardware, so nothing waits for it to start.
    if (site->slots > 0)
        warp->latest = larger(warp->latest, start);
    warp->slots += site->slots;
    warp->instructions++;
    block->busy[site->pipe] += site->pipe_cycles;
    if (instruction->unit == UNIT_CONTROL) {
        if (event->mask != 0)
            settle(block, warp, watch->profile->latency.jump);
        warp->floor = larger(warp->floor, start); // What follows depends on the condition.
    }
}

static void count_in_flight(LaunchTime *time, WarpClock *warp, const Event *event, Span flight) {
    double cycles = flight.end - flight.start;
    time->load_cycles += cycles;
    time->load_byte_cycles += cycles * lane_count(event->mask) * event->access.bytes;
    time->loading_cycles += larger(flight.end - larger(flight.start, warp->loading_until), 0);
    warp->loading_until = larger(warp->loading_until, flight.end);
}

static void on_access(void *context, const Event *event) {
    Stopwatch *watch = context;
    const WarpAccess *access = &event->access;
    if (event->mask == 0 || access->misaligned != 0 || access->unmapped != 0)
        return;
    BlockClock *block = block_of(watch, event);
    WarpClock *warp = &block->warps[event->warp];
    Service service = traffic_serve(watch->traffic, watch->site, event, block->seat.multiprocessor);
    float wavefront = watch->profile->cost.wavefront;
    block->busy[PIPE_MEMORY] += service.passes * wavefront;

    double start = watch->start, *stored = &warp->stored[access->space];
    if (!access->is_read_only)
        start = larger(start, *stored);
    if (access->kind != ACCESS_LOAD || access->order != ORDER_PLAIN)
        *stored = start;
    warp->latest = larger(warp->latest, start);
    double end = start + service.latency + larger(service.passes - 1, 0) * wavefront;
    deliver(watch, warp, event, end);
    if (access->kind != ACCESS_LOAD)
        return;
    if (warp->timed_from >= 0)
        watch->site->account->counts[service.level]++;
    if (access->space == SPACE_GLOBAL)
        count_in_flight(&watch->time, warp, event, (Span){start, end});
}

static void on_branch(void *context, const Event *event) {
    Site *site = ((Stopwatch *)context)->site;
    site->lanes += lane_count(event->mask & ~event->taken); // The others passed its guard.
    site->account->counts[BRANCHES]++;
    site->account->counts[DIVERGENT_BRANCHES] += event->taken != 0 && event->taken != event->mask;
}

static void on_barrier_arrive(void *context, const Event *event) {
    (void)event;
    ((Stopwatch *)context)->site->account->counts[BARRIERS]++;
}

static void on_barrier(void *context, const Event *event) {
    Stopwatch *watch = context;
    BlockClock *block = block_of(watch, event);
    double opens = 0;
    for (int i = 0; i < event->block->warp_count; i++)
        opens = larger(opens, settle(block, &block->warps[i], 0));
    for (int i = 0; i < event->block->warp_count; i++)
        if (event->arrived[i] != 0)
            block->warps[i].floor = opens + watch->profile->latency.barrier;
}

static uint64_t read_clock(void *context, const Event *event) {
    Stopwatch *watch = context;
    BlockClock *block = block_of(watch, event);
    WarpClock *warp = &block->warps[event->warp];
    double now = settle(block, warp, 1);
    uint64_t *counts = watch->site->account->counts;
    counts[CLOCK_READS]++;
    if (warp->timed_from >= 0)
        counts[TIMED_CYCLES] += now - warp->timed_from;
    warp->timed_from = warp->timed_from >= 0 ? -1 : now;
    return watch->first_cycle + block->seat.start + (now - block->origin);
}

static int resident_blocks(const KernelLaunch *launch, const DeviceProfile *profile) {
    const Kernel *kernel = launch->kernel;
    int blocks = device_profile_resident_blocks(
        profile, launch->block.x * launch->block.y * launch->block.z, kernel->live_registers,
        kernel->static_shared_bytes + launch->dynamic_shared_bytes);
    return blocks > 0 ? blocks : 1; // The registers are only an estimate.
}

Stopwatch *stopwatch_start(KernelLaunch *launch, Traffic *traffic, double first_cycle) {
    const DeviceProfile *profile = traffic->profile;
    Stopwatch *watch = memory_new(1, sizeof *watch);
    *watch = (Stopwatch){
        .profile = profile,
        .traffic = traffic,
        .schedule = schedule_new(profile->multiprocessors, resident_blocks(launch, profile)),
        .sites = memory_new(launch->kernel->instruction_count + 1, sizeof(Site)),
        .site_count = launch->kernel->instruction_count + 1,
        .register_mask = 127,
        .first_cycle = first_cycle,
    };
    while (watch->register_mask < (unsigned)launch->kernel->function->register_count &&
           watch->register_mask < MAX_REGISTER_MASK)
        watch->register_mask = 2 * watch->register_mask + 1;
    traffic_begin_launch(traffic);
    launch->clock = read_clock;
    launch->clock_context = watch;
    launch->observers[launch->observer_count++] = (Observer){
        .context = watch,
        .on = {[EVENT_BLOCK_START] = on_block_start,
               [EVENT_BLOCK_END] = on_block_end,
               [EVENT_INSTRUCTION] = on_instruction,
               [EVENT_ACCESS] = on_access,
               [EVENT_BRANCH] = on_branch,
               [EVENT_BARRIER_ARRIVE] = on_barrier_arrive,
               [EVENT_BARRIER] = on_barrier},
    };
    return watch;
}

Account *stopwatch_account(const Stopwatch *watch) {
    return watch->site->account;
}

LaunchTime stopwatch_stop(Stopwatch *watch) {
    LaunchTime time = watch->time;
    time.latency_cycles = schedule_latency_cycles(&watch->schedule);
    time.cycles = schedule_cycles(&watch->schedule, traffic_cycles(watch->traffic));
    for (int i = 0; i < watch->site_count; i++)
        site_close(&watch->sites[i]);
    for (int i = 0; i < watch->block_count; i++)
        free(watch->blocks[i].registers);
    schedule_free(&watch->schedule);
    free(watch->sites);
    free(watch->blocks);
    free(watch);
    return time;
}
