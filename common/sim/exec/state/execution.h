// The state of a launch while it runs, and what every step needs to do with it.
#pragma once

#include "common/sim/exec/code/op.h"

// One call of a function by some lanes of a warp. Calls by other lanes may use the same rows and
// the same stretch of stack, since each lane has its own part of both.
typedef struct Frame {
    struct Frame *caller; // NULL for the kernel. For a spare frame, the next spare one.
    const Routine *routine;
    const Op *call;
    const PtxLocation *location; // The programmer's line that led here, or NULL.
    LaneMask lanes;              // Those that have not yet left it.
    int depth;
    unsigned register_base;
    uint32_t first_row, stack_start;
} Frame;

typedef enum {
    PATH_READY,
    PATH_RESTING,     // It has looped for long enough: all others get a turn first.
    PATH_AT_BARRIER,  // `op` is the barrier.
    PATH_AT_EXCHANGE, // `op` is the shuffle, vote, match or __syncwarp.
} PathState;

// Lanes of a warp that are at the same place.
typedef struct {
    const Op *op;
    Frame *frame;
    LaneMask lanes;
    PathState state;
} Path;

// Lanes that hold an undefined value, and the shuffle that one of them had it from: see junk.h.
typedef struct {
    LaneMask lanes;
    const PtxLocation *shuffle;
} Junk;

typedef struct {
    uint32_t row; // Among the warp's rows.
    Junk junk;
} JunkRegister;

enum { MOST_JUNK_REGISTERS = 64 }; // Junk in any more is forgotten.

// What the lanes that wait at an exchange have brought to it.
typedef struct {
    LaneMask lanes;
    LaneMask members[WARP_LANES];
    uint8_t kinds[WARP_LANES];
    uint64_t values[WARP_LANES];
    Junk junk; // Among the values.
} Meeting;

typedef struct {
    int index;
    LaneMask threads, live;
    Path paths[WARP_LANES];
    int path_count;
    Frame kernel_frame;
    Row *fixed; // BANK_WARP
    Row *rows;
    uint32_t row_count;
    uint8_t *stack; // stack_bytes for each lane in turn.
    uint32_t stack_bytes;
    Meeting meeting;
    JunkRegister junk[MOST_JUNK_REGISTERS];
    int junk_count;
    int effort;                // Spent on loops since it last rested.
    uint64_t poll, prior_poll; // Digests of the flags read in this round of a loop, and the last.
} Warp;

typedef struct {
    BlockInfo info;
    bool is_running;
    int live_warps;
    Row *fixed; // BANK_BLOCK
    uint8_t *shared;
    Warp *warps;
} Block;

// A mapping, and how much of it the kernel has touched.
typedef struct {
    Mapping mapping;
    uint64_t lowest, highest;
} Region;

static inline void region_widen(Region *region, uint64_t lowest, uint64_t highest) {
    region->lowest = lowest < region->lowest ? lowest : region->lowest;
    region->highest = highest > region->highest ? highest : region->highest;
}

typedef struct {
    void (*hear)(void *context, const Event *event);
    void *context;
} Listener;

typedef struct {
    FaultKind kind;
    const PtxLocation *location;
} Warning;

enum { RECENT_REGIONS = 64 };

struct Run {
    Row *banks[BANK_COUNT];
    Block *block; // These three are running now.
    Warp *warp;
    Path *path;
    const KernelLaunch *launch;
    const Code *code;
    LaunchResult result;
    bool has_stopped;
    Event event;
    Listener listeners[EVENT_KINDS][LAUNCH_MAX_OBSERVERS + 1]; // Each list ends in an empty one.

    uint64_t patience;
    uint64_t progress_at; // The count of warp instructions at the last sign of progress.
    uint64_t polled_at;   // And when a warp last read a flag again and found it unchanged.
    uint64_t changes;     // Stores and atomics that another thread might notice.

    uint64_t thread_bytes; // The registers and stacks of all warps. See warp_enter.

    Region *regions;
    int region_count;
    unsigned regions_replaced;
    int recent_regions[RECENT_REGIONS]; // Where each instruction last found its address.
    Frame *spare_frames;
    Frame **frames; // All that were made, for freeing.
    int frame_count;
    Warning *warnings;
    int warning_count;
};

void run_open(Run *run, const KernelLaunch *launch);
void run_close(Run *run);

static inline Row *run_rows(const Run *run, Operand operand) {
    return run->banks[operand.bank] + operand.row;
}

static inline uint64_t run_read(const Run *run, Operand operand, unsigned lane) {
    const Row *rows = run_rows(run, operand);
    if (operand.bits == 64)
        return row_wide(rows, lane);
    return extend(rows->lane[lane], operand.bits, operand.is_signed) ^ operand.is_negated;
}

static inline void run_write(const Run *run, Operand operand, unsigned lane, uint64_t value) {
    Row *rows = run_rows(run, operand);
    value = extend(value, operand.bits, operand.is_signed);
    rows[0].lane[lane] = value;
    if (operand.is_wide)
        rows[1].lane[lane] = value >> 32;
}

// The lanes for which a predicate is true.
static inline LaneMask run_truth(const Run *run, Operand predicate) {
    LaneMask truth = row_truth(run_rows(run, predicate));
    return predicate.is_negated ? ~truth : truth;
}

static inline bool run_is_heard(const Run *run, EventKind kind) {
    return run->listeners[kind][0].hear != NULL;
}

// Sends run->event, whose other fields the caller has set.
static inline void run_announce(Run *run, EventKind kind, LaneMask mask) {
    run->event.mask = mask;
    for (const Listener *listener = run->listeners[kind]; listener->hear != NULL; listener++)
        listener->hear(listener->context, &run->event);
}

static inline const PtxLocation *op_place(const Op *op, const Frame *frame) {
    const PtxLocation *location = op->instruction.ptx->location;
    return frame->location != NULL && location->in_toolkit ? frame->location : location;
}

static inline void run_note_progress(Run *run) {
    run->progress_at = run->result.warp_instructions;
}

// The number in its block of the first of these lanes of the running warp.
static inline int run_thread(const Run *run, LaneMask mask) {
    return run->warp->index * WARP_LANES + first_lane(mask);
}

// Makes this path of this warp the running one, and the subject of events.
void run_select(Run *run, Warp *warp, Path *path);

// Ends the kernel. Returns NULL, for a step to return.
const Op *run_stop(Run *run, Fault fault);
// For a fault that the kernel survives.
void run_warn(Run *run, Fault fault);
// For an instruction whose time depends on its data: it counts as this many more instructions
// towards the stall limit. Returns false, having ended the kernel, if the launch is far past that
// limit.
bool run_charge(Run *run, LaneMask lanes, uint64_t instructions);
