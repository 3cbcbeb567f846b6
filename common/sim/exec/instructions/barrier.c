#include "common/sim/exec/instructions/barrier.h"

#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/state/warp_state.h"

typedef enum { BARRIER_COUNT, BARRIER_AND, BARRIER_OR, BARRIER_PLAIN } BarrierKind;

// Who has come to the barrier.
typedef struct {
    Warp *warp; // These two are the first to be found.
    Path *path;
    const Path *elsewhere; // One that waits at another barrier, or NULL.
    LaneMask arrived[BLOCK_MAX_WARPS];
    int threads, votes;
} Crowd;

static const Op *step_barrier(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    run_announce(run, EVENT_BARRIER_ARRIVE, mask);
    warp_hold(run, op, mask)->state = PATH_AT_BARRIER;
    return NULL;
}

// One barrier in a function is two barriers if the function is called from two places. Returns
// the line at which `other` parted from `path`, or NULL if it did not.
static const PtxLocation *parting_place(const Path *path, const Path *other) {
    if (path->op != other->op)
        return op_place(other->op, other->frame);
    const Frame *own = path->frame, *frame = other->frame;
    for (; own != NULL && frame != NULL; own = own->caller, frame = frame->caller)
        if (own->call != frame->call)
            return frame->location != NULL ? frame->location : op_place(other->op, other->frame);
    return NULL;
}

static uint32_t barrier_number(const Run *run) {
    return run_read(run, run->path->op->sources[0], first_lane(run->path->lanes));
}

// False if some thread waits for something else.
static bool count_crowd(Run *run, Crowd *crowd) {
    Block *block = run->block;
    uint32_t number = 0;
    for (Warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (path->state != PATH_AT_BARRIER)
                return false;
            run_select(run, warp, path);
            if (crowd->path == NULL) {
                *crowd = (Crowd){.warp = warp, .path = path};
                number = barrier_number(run);
            }
            if (barrier_number(run) != number)
                return false;
            if (crowd->elsewhere == NULL && parting_place(crowd->path, path) != NULL)
                crowd->elsewhere = path;
            crowd->arrived[warp->index] |= path->lanes;
            crowd->threads += __builtin_popcount(path->lanes);
            if (path->op->variant != BARRIER_PLAIN)
                crowd->votes +=
                    __builtin_popcount(path->lanes & run_truth(run, path->op->sources[1]));
        }
    }
    return crowd->path != NULL;
}

static void warn_of_absentees(Run *run, const Crowd *crowd) {
    const Block *block = run->block;
    if (crowd->elsewhere != NULL)
        run_warn(run, (Fault){FAULT_BARRIER_SPLIT, run_thread(run, crowd->path->lanes),
                              .other_location = parting_place(crowd->path, crowd->elsewhere)});
    for (const Warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++) {
        if (warp->live != warp->threads) {
            int thread = warp->index * WARP_LANES + first_lane(warp->threads & ~warp->live);
            run_warn(run, (Fault){FAULT_BARRIER_SKIPPED, thread,
                                  .count = block->info.thread_count - crowd->threads});
            return;
        }
    }
}

static void release(Run *run, Warp *warp, Path *path, const Crowd *crowd) {
    const Op *op = path->op;
    if (op->variant != BARRIER_PLAIN) {
        int answer = op->variant == BARRIER_COUNT ? crowd->votes
                     : op->variant == BARRIER_AND ? crowd->votes == crowd->threads
                                                  : crowd->votes > 0;
        run_select(run, warp, path);
        FOR_EACH_LANE(lane, path->lanes)
            run_write(run, op->results[0], lane, answer);
    }
    path->op++;
    path->state = PATH_READY;
}

bool barrier_open(Run *run) {
    Crowd crowd = {0};
    if (!count_crowd(run, &crowd))
        return false;
    run_select(run, crowd.warp, crowd.path);
    warn_of_absentees(run, &crowd);
    run->event.arrived = crowd.arrived;
    run_announce(run, EVENT_BARRIER, crowd.arrived[crowd.warp->index]);
    run->event.arrived = NULL;
    Block *block = run->block;
    for (Warp *warp = block->warps; warp < block->warps + block->info.warp_count; warp++)
        for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            release(run, warp, path, &crowd);
    return true;
}

// Memory here is always up to date, so only the observers care.
static const Op *step_fence(Run *run, const Op *op, LaneMask mask) {
    run->event.scope = op->memory.scope;
    if (mask != 0)
        run_announce(run, EVENT_FENCE, mask);
    return op + 1;
}

static void decode_fence(Decoder *decoder) {
    decoder_take_one(decoder, (const char *const[]){"sc", "acq_rel", "gl", NULL});
    decoder->op->memory.scope = decoder_take_scope(decoder);
    decoder->op->step = step_fence;
}

static void decode_barrier(Decoder *decoder) {
    Op *op = decoder->op;
    decoder_take(decoder, "cta");
    decoder_take(decoder, "aligned");
    op->step = step_barrier;
    op->variant = BARRIER_PLAIN;
    bool counts = decoder_take(decoder, "red");
    if (decoder->ptx->operand_count != (counts ? 3 : 1))
        decoder_refuse(decoder, "a barrier for part of a block");
    op->sources[0] = decoder_source(decoder, decoder_operand(decoder, counts), TYPE_U32);
    if (!counts) {
        decoder_take(decoder, "sync");
        return;
    }
    op->variant = decoder_take_one(decoder, (const char *const[]){"popc", "and", "or", NULL});
    op->results[0] =
        decoder_result(decoder, decoder_operand(decoder, 0), decoder_take_type(decoder));
    op->sources[1] = decoder_source(decoder, decoder_operand(decoder, 2), TYPE_PRED);
    if (op->variant < 0)
        decoder_refuse(decoder, NULL);
}

bool barrier_decode(Decoder *decoder) {
    if (strcmp(decoder->ptx->opcode, "bar.warp.sync") == 0)
        return false;
    if (decoder_take_name(decoder, "bar") || decoder_take_name(decoder, "barrier"))
        decode_barrier(decoder);
    else if (decoder_take_name(decoder, "membar") || decoder_take_name(decoder, "fence"))
        decode_fence(decoder);
    else
        return false;
    decoder->op->instruction.unit = UNIT_BARRIER;
    return true;
}
