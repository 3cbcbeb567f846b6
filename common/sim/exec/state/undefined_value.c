#include "common/sim/exec/state/undefined_value.h"

#include "common/base/memory.h"
#include "common/base/text.h"

static uint32_t vector_in_warp(const Execution *exec, Operand operand) {
    return exec->path->frame->first_vector + operand.vector;
}

static UndefinedRegister *find(const Execution *exec, Operand operand) {
    if (operand.bits == 0 || operand.storage != STORAGE_FRAME)
        return NULL;
    for (int i = 0; i < exec->warp->undefined_count; i++)
        if (exec->warp->undefined[i].vector == vector_in_warp(exec, operand))
            return &exec->warp->undefined[i];
    return NULL;
}

static UndefinedLanes combined(UndefinedLanes a, UndefinedLanes b) {
    return (UndefinedLanes){a.lanes | b.lanes, a.lanes != 0 ? a.shuffle : b.shuffle};
}

UndefinedLanes undefined_lanes_in(const Execution *exec, Operand operand, LaneMask lanes) {
    const UndefinedRegister *entry = find(exec, operand);
    return entry == NULL
               ? (UndefinedLanes){0}
               : (UndefinedLanes){entry->undefined.lanes & lanes, entry->undefined.shuffle};
}

void undefined_add(Execution *exec, Operand operand, UndefinedLanes undefined) {
    if (undefined.lanes == 0 || operand.bits == 0)
        return;
    WarpState *warp = exec->warp;
    UndefinedRegister *entry = find(exec, operand);
    if (entry != NULL)
        entry->undefined = combined(entry->undefined, undefined);
    else if (warp->undefined_count < MAX_UNDEFINED_REGISTERS)
        warp->undefined[warp->undefined_count++] =
            (UndefinedRegister){vector_in_warp(exec, operand), undefined};
}

static void overwrite(Execution *exec, Operand operand, LaneMask lanes) {
    UndefinedRegister *entry = find(exec, operand);
    if (entry == NULL)
        return;
    entry->undefined.lanes &= ~lanes;
    if (entry->undefined.lanes == 0)
        *entry = exec->warp->undefined[--exec->warp->undefined_count];
}

static UndefinedLanes undefined_in_sources(const Execution *exec, const Op *op, LaneMask mask) {
    UndefinedLanes undefined = {0};
    for (size_t i = 0; i < COUNT_OF(op->sources); i++)
        undefined = combined(undefined, undefined_lanes_in(exec, op->sources[i], mask));
    return undefined;
}

static UndefinedLanes undefined_in_result(const Execution *exec, const Op *op, LaneMask mask) {
    static const char *const propagating[] = {"add.", "sub.", "min.", "max.", "mov.", "cvt."};
    const char *opcode = op->instruction.ptx->opcode;
    if (text_starts_with(opcode, "selp.")) {
        LaneMask takes_first = exec_predicate_mask(exec, op->sources[2]);
        return combined(undefined_lanes_in(exec, op->sources[0], mask & takes_first),
                        undefined_lanes_in(exec, op->sources[1], mask & ~takes_first));
    }
    for (size_t i = 0; i < COUNT_OF(propagating); i++)
        if (text_starts_with(opcode, propagating[i]))
            return undefined_in_sources(exec, op, mask);
    return (UndefinedLanes){0};
}

static void check_store(Execution *exec, const Op *op, LaneMask mask) {
    UndefinedLanes stored = undefined_in_sources(exec, op, mask);
    if (stored.lanes != 0)
        exec_warn(exec, (Fault){.kind = FAULT_UNDEFINED_STORED,
                                .thread = exec_first_thread(exec, stored.lanes),
                                .other_location = stored.shuffle});
}

void undefined_propagate(Execution *exec, const Op *op, LaneMask mask) {
    if (op->memory.kind != ACCESS_LOAD && op->memory.space == SPACE_GLOBAL)
        check_store(exec, op, mask);
    if (op->instruction.unit == UNIT_SHUFFLE) {
        UndefinedLanes *incoming = &exec->warp->collective.undefined;
        *incoming = combined(*incoming, undefined_lanes_in(exec, op->sources[0], mask));
    }
    UndefinedLanes produced = undefined_in_result(exec, op, mask);
    for (size_t i = 0; i < COUNT_OF(op->results); i++) {
        overwrite(exec, op->results[i], mask);
        undefined_add(exec, op->results[i], produced);
    }
}
