#include "common/sim/exec/instructions/branch.h"

#include "common/base/memory.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/state/warp_state.h"

// A path rests after this much effort. A round of a loop costs 1, but much more if it only found
// its flags as it left them, for then another thread must run before anything can change.
enum { EFFORT_LIMIT = 1 << 18, POLL_EFFORT = EFFORT_LIMIT / 2 };

// A loop that runs out of patience was waiting if it polled within this many instructions.
enum { POLL_MEMORY = 10000 };

static void stop_endless(Run *run, LaneMask lanes) {
    bool waits = run->polled_at > 0 && run->result.warp_instructions - run->polled_at < POLL_MEMORY;
    run_stop(run, (Fault){.kind = waits ? FAULT_ENDLESS_WAIT : FAULT_ENDLESS_LOOP,
                          .thread = run_thread(run, lanes)});
}

// Call it as lanes go back to the head of a loop. Returns whether they may carry straight on.
static bool may_loop(Run *run, LaneMask lanes) {
    Warp *warp = run->warp;
    warp->effort++;
    if (warp->poll != 0) {
        if (warp->poll == warp->prior_poll) {
            warp->effort += POLL_EFFORT;
            run->polled_at = run->result.warp_instructions;
        }
        warp->prior_poll = warp->poll;
        warp->poll = 0;
    }
    if (run->result.warp_instructions - run->progress_at > run->patience) {
        stop_endless(run, lanes);
        return false;
    }
    if (warp->effort < EFFORT_LIMIT)
        return true;
    warp->effort = 0;
    return false;
}

static bool repeats_loop(const Op *op, const Op *next) {
    return next->rank <= op->rank || (op->closes_loop && next <= op);
}

static void send(Run *run, const Op *op, LaneMask lanes, const Op *target) {
    Path *path = warp_split(run->warp, run->path, lanes);
    path->op = target;
    if (repeats_loop(op, target) && !run->has_stopped && !may_loop(run, lanes))
        path->state = PATH_RESTING;
}

static const Op *step_branch(Run *run, const Op *op, LaneMask mask) {
    LaneMask lanes = run->path->lanes;
    if (op->guard.bits != 0) {
        run->event.taken = mask;
        run_announce(run, EVENT_BRANCH, lanes);
    }
    if (mask != 0 && mask != lanes) {
        send(run, op, mask, op->targets[0]);
        send(run, op, lanes & ~mask, op + 1);
        return NULL;
    }
    const Op *next = mask != 0 ? op->targets[0] : op + 1;
    if (!repeats_loop(op, next) || may_loop(run, lanes))
        return next;
    run->path->op = next;
    run->path->state = PATH_RESTING;
    return NULL;
}

// brx.idx, which a `switch` may become.
static const Op *step_table_branch(Run *run, const Op *op, LaneMask mask) {
    const Row *index = run_rows(run, op->sources[0]);
    LaneMask lanes = run->path->lanes;
    for (LaneMask left = mask, same; left != 0; left &= ~same) {
        uint32_t chosen = index->lane[first_lane(left)];
        if (chosen >= (uint32_t)op->target_count)
            return run_stop(run, (Fault){.kind = FAULT_TRAP, .thread = run_thread(run, left)});
        same = 0;
        FOR_EACH_LANE(lane, left)
            same |= (LaneMask)(index->lane[lane] == chosen) << lane;
        if (left == mask) {
            run->event.taken = same;
            run_announce(run, EVENT_BRANCH, lanes);
        }
        send(run, op, same, op->targets[chosen]);
    }
    if (mask != lanes)
        send(run, op, lanes & ~mask, op + 1);
    return NULL;
}

static const Op *step_trap(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    return run_stop(run, (Fault){.kind = FAULT_TRAP, .thread = run_thread(run, mask)});
}

// A thread sleeps only while it waits for another, so this counts as a poll.
static const Op *step_sleep(Run *run, const Op *op, LaneMask mask) {
    run->warp->poll |= mask != 0;
    return op + 1;
}

static const PtxLabel *label_of(Decoder *decoder, const PtxOperand *operand) {
    if (operand->kind == OPERAND_LABEL)
        return &decoder->routine->function->labels[operand->index];
    decoder_refuse(decoder, NULL);
    return NULL;
}

static void add_target(Decoder *decoder, const PtxOperand *operand) {
    const PtxLabel *label = label_of(decoder, operand);
    Op *op = decoder->op;
    if (label == NULL || label->instruction < 0 ||
        label->instruction >= decoder->routine->op_count) {
        decoder_refuse(decoder, NULL);
        return;
    }
    op->targets = memory_grow(op->targets, op->target_count, sizeof(Op *));
    op->targets[op->target_count++] = &decoder->routine->ops[label->instruction];
}

static void decode_table_branch(Decoder *decoder) {
    const PtxLabel *table = label_of(decoder, decoder_operand(decoder, 1));
    decoder->op->sources[0] = decoder_source(decoder, decoder_operand(decoder, 0), TYPE_U32);
    for (int i = 0;
         table != NULL && i < table->target_count && decoder_charge(decoder, sizeof(Op *)); i++)
        add_target(decoder, &table->targets[i]);
}

bool branch_decode(Decoder *decoder) {
    Op *op = decoder->op;
    if (decoder_take_name(decoder, "nanosleep.u32")) {
        op->step = step_sleep;
        op->instruction.unit = UNIT_INTEGER;
        return true;
    }
    if (decoder_take_name(decoder, "bra")) {
        op->step = step_branch;
        add_target(decoder, decoder_operand(decoder, 0));
    } else if (decoder_take_name(decoder, "brx.idx")) {
        op->step = step_table_branch;
        decode_table_branch(decoder);
    } else if (decoder_take_name(decoder, "trap") || decoder_take_name(decoder, "brkpt")) {
        op->step = step_trap;
    } else {
        return false;
    }
    decoder_take(decoder, "uni");
    op->instruction.unit = UNIT_CONTROL;
    op->ends_flow = op->guard.bits == 0;
    return true;
}
