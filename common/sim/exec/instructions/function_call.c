#include "common/sim/exec/instructions/function_call.h"

#include "common/base/memory.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/decode/variable_layout.h"
#include "common/sim/exec/instructions/device_printf.h"
#include "common/sim/exec/instructions/load_store.h"
#include "common/sim/exec/state/warp_state.h"

// Deeper recursion is a stack overflow. Hardware's default stack of 1 KiB ends far sooner.
enum { CALL_MAX_DEPTH = 1024, WARP_MAX_ROWS = 1 << 19 };

static Frame *take_frame(Run *run) {
    Frame *frame = run->spare_frames;
    if (frame != NULL) {
        run->spare_frames = frame->caller;
        return frame;
    }
    run->frames = memory_grow(run->frames, run->frame_count, sizeof(Frame *));
    return run->frames[run->frame_count++] = memory_new(1, sizeof(Frame));
}

// Returns the caller's frame.
static Frame *leave_frame(Run *run, Frame *frame, LaneMask lanes) {
    Frame *caller = frame->caller;
    frame->lanes &= ~lanes;
    if (frame->lanes == 0 && caller != NULL) {
        frame->caller = run->spare_frames;
        run->spare_frames = frame;
    }
    return caller;
}

static bool signatures_agree(const Signature *call, const Signature *callee) {
    if (call->count != callee->count || call->result_count != callee->result_count)
        return false;
    for (int i = 0; i < call->count; i++)
        if (call->items[i].rows != callee->items[i].rows)
            return false;
    return true;
}

// A parameter whose address is taken lives on the stack as well.
static void spill(Run *run, const Frame *frame, const Parameter *parameter, LaneMask lanes) {
    Op store = {.memory = {ACCESS_STORE, SPACE_LOCAL, .elements = 1, .element_bytes = 4,
                           .base = operand_at(BANK_FRAME, ROW_FRAME_ADDRESS, TYPE_U64)}};
    run->banks[BANK_FRAME] = run->warp->rows + frame->first_row;
    for (uint32_t i = 0; i < parameter->rows && !run->has_stopped; i++) {
        store.memory.offset = parameter->local + 4 * i;
        store.sources[0] = operand_at(BANK_FRAME, parameter->row + i, TYPE_U32);
        access_step(run, &store, lanes);
    }
}

static void pass_arguments(Run *run, const Frame *frame, LaneMask lanes) {
    const Signature *given = &frame->call->call, *taken = &frame->routine->signature;
    Row *rows = run->warp->rows;
    for (int i = given->result_count; i < given->count; i++) {
        rows_copy(&rows[frame->first_row + taken->items[i].row],
                  &rows[frame->caller->first_row + given->items[i].row], given->items[i].rows,
                  lanes);
        if (taken->items[i].local != 0)
            spill(run, frame, &taken->items[i], lanes);
    }
}

// In warp instructions. A call copies its parameters, and the checks visit each byte of its frame.
static uint64_t call_cost(const Routine *routine) {
    enum { FRAME_BYTES_PER_INSTRUCTION = 256, ROWS_PER_INSTRUCTION = 16 };
    uint64_t rows = 0;
    for (int i = 0; i < routine->signature.count; i++)
        rows += routine->signature.items[i].rows;
    return routine->stack_bytes / FRAME_BYTES_PER_INSTRUCTION + rows / ROWS_PER_INSTRUCTION;
}

static void enter(Run *run, Path *path, const Routine *routine) {
    Frame *caller = path->frame;
    Frame callee = {
        .caller = caller,
        .routine = routine,
        .call = path->op,
        .location = run->event.location,
        .lanes = path->lanes,
        .depth = caller->depth + 1,
        .register_base = caller->register_base + caller->routine->function->register_count,
        .first_row = caller->first_row + caller->routine->rows,
        .stack_start = caller->stack_start + caller->routine->stack_bytes,
    };
    if (callee.depth > CALL_MAX_DEPTH || callee.first_row + routine->rows > WARP_MAX_ROWS ||
        callee.stack_start + routine->stack_bytes >= STACK_MAX_BYTES) {
        run_stop(run,
                 (Fault){.kind = FAULT_STACK_OVERFLOW, .thread = run_thread(run, path->lanes)});
        return;
    }
    // This also stops recursion that goes on for ever without a loop.
    if (!run_charge(run, path->lanes, call_cost(routine)))
        return;
    path->frame = take_frame(run);
    *path->frame = callee;
    path->op = routine->ops;
    if (warp_enter(run, run->warp, path->frame, path->lanes))
        pass_arguments(run, path->frame, path->lanes);
}

// NULL if no function that this call could mean is there.
static const Routine *routine_at(const Run *run, const Op *call, uint64_t address) {
    uint64_t offset = address - PTX_FUNCTION_ADDRESSES;
    if (offset % 16 != 0 || offset / 16 >= (uint64_t)run->launch->kernel->module->function_count)
        return NULL;
    const Routine *routine = &run->code->routines[offset / 16];
    bool fits = routine->ops != NULL && !routine->function->is_kernel &&
                signatures_agree(&call->call, &routine->signature);
    return fits ? routine : NULL;
}

static const Op *step_call(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    Path *held = warp_hold(run, op, mask);
    Row targets[2]; // A copy, because entering a function may move the warp's rows.
    memcpy(targets, run_rows(run, op->sources[0]), sizeof targets);
    for (LaneMask left = mask, same; left != 0 && !run->has_stopped; left &= ~same) {
        uint64_t address = row_wide(targets, first_lane(left));
        const Routine *routine = routine_at(run, op, address);
        if (routine == NULL)
            return run_stop(run, (Fault){FAULT_ILLEGAL_ADDRESS, run_thread(run, left),
                                         .detail = "a call through a bad function pointer"});
        same = 0;
        FOR_ALL_LANES(i)
            same |= row_wide(targets, i) == address ? LANE_BITS.lane[i] & left : 0;
        enter(run, warp_split(run->warp, held, same), routine);
    }
    return NULL;
}

static const Op *step_exit(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    for (Frame *frame = run->path->frame; frame != NULL;)
        frame = leave_frame(run, frame, mask);
    run->warp->live &= ~mask;
    run->path->lanes &= ~mask;
    run->path->op = op + 1;
    run->changes++;
    return NULL;
}

static const Op *step_return(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    Path *path = warp_hold(run, op, mask);
    Frame *frame = path->frame;
    const Signature *wanted = &frame->call->call, *given = &frame->routine->signature;
    for (int i = 0; i < wanted->result_count; i++)
        rows_copy(&run->warp->rows[frame->caller->first_row + wanted->items[i].row],
                  &run->warp->rows[frame->first_row + given->items[i].row], given->items[i].rows,
                  mask);
    path->op = frame->call + 1;
    path->frame = leave_frame(run, frame, mask);
    return NULL;
}

static void add_parameters(Decoder *decoder, const PtxOperand *list) {
    Signature *call = &decoder->op->call;
    for (int i = 0; list->kind == OPERAND_LIST && i < list->count; i++) {
        Parameter parameter = {0};
        if (list->items[i].kind == OPERAND_VARIABLE)
            parameter = layout_parameter(decoder, list->items[i].index);
        if (parameter.rows == 0)
            decoder_refuse(decoder, "a call whose arguments are not .param variables");
        call->items = memory_grow(call->items, call->count, sizeof(Parameter));
        call->items[call->count++] = parameter;
    }
}

static void reach_target(Decoder *decoder, const PtxOperand *target) {
    const PtxModule *module = decoder->kernel->module;
    if (target->kind != OPERAND_FUNCTION) {
        for (int i = 0; i < module->function_count && !decoder->has_indirect_call; i++)
            if (!module->functions[i].is_kernel)
                decoder_reach(decoder, i);
        decoder->has_indirect_call = true;
        return;
    }
    const PtxFunction *function = &module->functions[target->index];
    if (function->is_defined && !function->is_kernel) {
        decoder_reach(decoder, target->index);
        return;
    }
    decoder->op->step = print_step_for(function->name, &decoder->op->call);
    if (decoder->op->step == NULL)
        decoder_refuse(decoder, function->source_name);
}

// call (results), function, (arguments), prototype: all but the function may be left out.
static void decode_call(Decoder *decoder) {
    Op *op = decoder->op;
    int at = decoder_operand(decoder, 0)->kind == OPERAND_LIST;
    add_parameters(decoder, decoder_operand(decoder, 0));
    op->call.result_count = op->call.count;
    add_parameters(decoder, decoder_operand(decoder, at + 1));
    op->sources[0] = decoder_source(decoder, decoder_operand(decoder, at), TYPE_U64);
    op->step = step_call;
    reach_target(decoder, decoder_operand(decoder, at));
}

bool call_decode(Decoder *decoder) {
    Op *op = decoder->op;
    if (decoder_take_name(decoder, "call"))
        decode_call(decoder);
    else if (decoder_take_name(decoder, "ret"))
        op->step =
            decoder->routine->function == decoder->kernel->function ? step_exit : step_return;
    else if (decoder_take_name(decoder, "exit"))
        op->step = step_exit;
    else
        return false;
    decoder_take(decoder, "uni");
    op->instruction.unit = UNIT_CONTROL;
    op->ends_flow = op->guard.bits == 0 && (op->step == step_exit || op->step == step_return);
    return true;
}
