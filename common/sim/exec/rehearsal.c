#include "common/sim/exec/rehearsal.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/block.h"

static inline void record(Rehearsal *rehearsal, EventKind kind, const Event *event) {
    if (!tape_record(&rehearsal->tape, kind, event))
        run_abandon(&rehearsal->run);
}

// An observer's function is not told the event's kind, so each kind needs its own.
// clang-format off
#define EACH_RECORDED_KIND(DO)                                                                     \
    DO(BLOCK_START) DO(BLOCK_END) DO(WARP_START) DO(WARP_END) DO(INSTRUCTION) DO(ACCESS)           \
    DO(BRANCH) DO(BARRIER_ARRIVE) DO(BARRIER) DO(SYNCWARP) DO(EXCHANGE) DO(FENCE) DO(FRAME)
// clang-format on
#define DEFINE_RECORDER(KIND)                                                                      \
    static void record_##KIND(void *context, const Event *event) {                                 \
        record(context, EVENT_##KIND, event);                                                      \
    }
#define NAME_RECORDER(KIND) [EVENT_##KIND] = record_##KIND,

EACH_RECORDED_KIND(DEFINE_RECORDER)

static void refuse_fault(void *context, const Event *event) {
    (void)event;
    run_abandon(&((Rehearsal *)context)->run);
}

static uint64_t refuse_clock(void *context, const Event *event) {
    refuse_fault(context, event);
    return 0;
}

static void refuse_text(void *context, FILE *stream, const char *bytes, size_t count) {
    (void)stream, (void)bytes, (void)count;
    refuse_fault(context, NULL);
}

static bool refuse_mapping(void *context, uint64_t address, Mapping *mapping) {
    (void)address, (void)mapping;
    refuse_fault(context, NULL);
    return false;
}

Rehearsal *rehearsal_new(const Run *real) {
    Rehearsal *rehearsal = memory_new(1, sizeof *rehearsal);
    Launch *launch = &rehearsal->launch;
    *launch = *real->launch;
    launch->find_mapping = refuse_mapping;
    launch->clock = refuse_clock;
    launch->print = refuse_text;
    launch->mapping_context = launch->clock_context = launch->print_context = rehearsal;
    launch->observers[0] =
        (Observer){rehearsal, {EACH_RECORDED_KIND(NAME_RECORDER)[EVENT_FAULT] = refuse_fault}};
    launch->observer_count = 1;

    Run *run = &rehearsal->run;
    run_open(run, launch);
    run->draft = &rehearsal->draft;
    run->regions = memory_new(real->region_count, sizeof(Region));
    for (; run->region_count < real->region_count; run->region_count++)
        run->regions[run->region_count] = real->regions[run->region_count];
    rehearsal->block = block_new(run, 0);
    rehearsal->tape = tape_new(launch->kernel);
    rehearsal->draft = draft_new();
    return rehearsal;
}

void rehearsal_free(Rehearsal *rehearsal) {
    draft_free(&rehearsal->draft);
    tape_free(&rehearsal->tape);
    block_free(rehearsal->block);
    run_close(&rehearsal->run);
    free(rehearsal);
}

bool rehearsal_run(Rehearsal *rehearsal, uint64_t first, uint64_t end) {
    Run *run = &rehearsal->run;
    tape_clear(&rehearsal->tape);
    draft_clear(&rehearsal->draft);
    run->result = (LaunchResult){0};
    for (uint64_t number = first; number < end && !run->has_stopped; number++) {
        block_start(run, rehearsal->block, number);
        block_run(run, rehearsal->block);
    }
    return !run->has_stopped;
}

bool rehearsal_commit(Rehearsal *rehearsal, Run *real) {
    if (!draft_commit(&rehearsal->draft))
        return false;
    const Run *run = &rehearsal->run;
    real->result.warp_instructions += run->result.warp_instructions;
    real->result.thread_instructions += run->result.thread_instructions;
    for (int i = 0; i < run->region_count; i++)
        region_widen(&real->regions[i], run->regions[i].lowest, run->regions[i].highest);
    return true;
}
