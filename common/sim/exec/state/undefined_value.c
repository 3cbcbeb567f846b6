#include "common/sim/exec/state/undefined_value.h"

#include "common/base/memory.h"
#include "common/base/text.h"

static uint32_t row_in_warp(const Run *run, Operand operand) {
    return run->path->frame->first_row + operand.row;
}

static JunkRegister *find(const Run *run, Operand operand) {
    if (operand.bits == 0 || operand.bank != BANK_FRAME)
        return NULL;
    for (int i = 0; i < run->warp->junk_count; i++)
        if (run->warp->junk[i].row == row_in_warp(run, operand))
            return &run->warp->junk[i];
    return NULL;
}

static Junk joined(Junk a, Junk b) {
    return (Junk){a.lanes | b.lanes, a.lanes != 0 ? a.shuffle : b.shuffle};
}

Junk junk_in(const Run *run, Operand operand, LaneMask lanes) {
    const JunkRegister *held = find(run, operand);
    return held == NULL ? (Junk){0} : (Junk){held->junk.lanes & lanes, held->junk.shuffle};
}

void junk_add(Run *run, Operand operand, Junk junk) {
    if (junk.lanes == 0 || operand.bits == 0)
        return;
    Warp *warp = run->warp;
    JunkRegister *held = find(run, operand);
    if (held != NULL)
        held->junk = joined(held->junk, junk);
    else if (warp->junk_count < MOST_JUNK_REGISTERS)
        warp->junk[warp->junk_count++] = (JunkRegister){row_in_warp(run, operand), junk};
}

static void overwrite(Run *run, Operand operand, LaneMask lanes) {
    JunkRegister *held = find(run, operand);
    if (held == NULL)
        return;
    held->junk.lanes &= ~lanes;
    if (held->junk.lanes == 0)
        *held = run->warp->junk[--run->warp->junk_count];
}

static Junk junk_in_sources(const Run *run, const Op *op, LaneMask mask) {
    Junk junk = {0};
    for (size_t i = 0; i < COUNT_OF(op->sources); i++)
        junk = joined(junk, junk_in(run, op->sources[i], mask));
    return junk;
}

static Junk junk_in_result(const Run *run, const Op *op, LaneMask mask) {
    static const char *const passing[] = {"add.", "sub.", "min.", "max.", "mov.", "cvt."};
    const char *opcode = op->instruction.ptx->opcode;
    if (text_starts_with(opcode, "selp.")) {
        LaneMask takes_first = run_truth(run, op->sources[2]);
        return joined(junk_in(run, op->sources[0], mask & takes_first),
                      junk_in(run, op->sources[1], mask & ~takes_first));
    }
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        if (text_starts_with(opcode, passing[i]))
            return junk_in_sources(run, op, mask);
    return (Junk){0};
}

static void check_store(Run *run, const Op *op, LaneMask mask) {
    Junk stored = junk_in_sources(run, op, mask);
    if (stored.lanes != 0)
        run_warn(run, (Fault){.kind = FAULT_UNDEFINED_STORED,
                              .thread = run_thread(run, stored.lanes),
                              .other_location = stored.shuffle});
}

void junk_follow(Run *run, const Op *op, LaneMask mask) {
    if (op->memory.kind != ACCESS_LOAD && op->memory.space == SPACE_GLOBAL)
        check_store(run, op, mask);
    if (op->instruction.unit == UNIT_SHUFFLE) {
        Junk *brought = &run->warp->meeting.junk;
        *brought = joined(*brought, junk_in(run, op->sources[0], mask));
    }
    Junk made = junk_in_result(run, op, mask);
    for (size_t i = 0; i < COUNT_OF(op->results); i++) {
        overwrite(run, op->results[i], mask);
        junk_add(run, op->results[i], made);
    }
}
