// Random kernels of loads, stores, atomics, barriers and __syncwarp, judged both by the checks and
// by comparing every pair of accesses under plain vector clocks.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/sim/checks/device_checks.h"
#include "common/sim/ptx/parser.h"

TestSuite(race_detector, .timeout = 120);

enum { BLOCKS = 2, THREADS = 40, STEPS = 10, BYTES = 1024 };

typedef enum { LOAD, STORE, ATOMIC, BARRIER, SYNCWARP } Action;

// Threads `first` to `last`, of one block or of all, use `bytes` consecutive bytes each.
// Step i is on line i + 1.
typedef struct {
    Action action;
    int block; // BLOCKS for all.
    int first, last;
    int start, bytes;
} Step;

typedef struct {
    bool is_shared;
    Step steps[STEPS];
    // [step][thread][other] The steps of `other` before this one come before the thread's.
    int clocks[STEPS][THREADS][THREADS];
} Script;

static Step random_step(Random *random) {
    static const Action actions[] = {LOAD, LOAD, STORE, STORE, ATOMIC, BARRIER, SYNCWARP, SYNCWARP};
    Step step = {.action = actions[random_between(random, 0, 7)], .block = BLOCKS};
    if (step.action == BARRIER) {
        step.last = THREADS - 1;
    } else if (step.action == SYNCWARP) {
        step.first = random_between(random, 0, 1) ? 0 : random_between(random, 26, 30);
        step.last = random_between(random, 29 + (step.first == 30), 31);
    } else {
        step.block = random_between(random, 0, 9) == 0 ? random_between(random, 1, BLOCKS) : 0;
        step.first = random_between(random, 26, 33);
        step.last = step.first + random_between(random, 0, 2);
        step.bytes = step.action == ATOMIC ? 4 : 1 << random_between(random, 0, 3);
        step.start = random_between(random, 0, 48) / step.bytes * step.bytes;
    }
    return step;
}

static void synchronise(int clocks[THREADS][THREADS], const Step *step, int now) {
    for (int other = 0; other < THREADS; other++) {
        int latest = other >= step->first && other <= step->last ? now : 0;
        for (int thread = step->first; thread <= step->last; thread++)
            latest = latest > clocks[thread][other] ? latest : clocks[thread][other];
        for (int thread = step->first; thread <= step->last; thread++)
            clocks[thread][other] = latest;
    }
}

static void make_script(Script *script, Random *random) {
    *script = (Script){.is_shared = random_between(random, 0, 1)};
    for (int i = 0; i < STEPS; i++) {
        script->steps[i] = random_step(random);
        if (i > 0)
            memcpy(script->clocks[i], script->clocks[i - 1], sizeof script->clocks[i]);
        if (script->steps[i].action >= BARRIER)
            synchronise(script->clocks[i], &script->steps[i], i);
    }
}

// The thread of that block that uses the byte in this step, or -1.
static int user_of(const Step *step, int block, int byte) {
    if (step->action >= BARRIER || (step->block != BLOCKS && step->block != block) ||
        byte < step->start)
        return -1;
    int thread = step->first + (byte - step->start) / step->bytes;
    return thread <= step->last ? thread : -1;
}

static bool steps_race(const Script *script, int early, int late) {
    const Step *a = &script->steps[early], *b = &script->steps[late];
    if (a->action == b->action && a->action != STORE)
        return false;
    for (int byte = 0; byte < 128; byte++) {
        for (int pair = 0; pair < BLOCKS * BLOCKS; pair++) {
            int block = pair / BLOCKS, other_block = pair % BLOCKS;
            int first = user_of(a, block, byte), second = user_of(b, other_block, byte);
            if (first >= 0 && second >= 0 &&
                (block != other_block
                     ? !script->is_shared
                     : first != second && script->clocks[late][second][first] <= early))
                return true;
        }
    }
    return false;
}

static void add_step(Text *ptx, const Step *step, const char *space) {
    text_add(ptx, "setp.ge.u32 %%p, %%t, %d; setp.le.and.u32 %%p, %%t, %d, %%p;\n", step->first,
             step->last);
    if (step->block != BLOCKS)
        text_add(ptx, "setp.eq.and.u32 %%p, %%b, %d, %%p;\n", step->block);
    text_add(ptx, "mad.wide.u32 %%a, %%t, %d, %%base; add.s64 %%a, %%a, %d;\n", step->bytes,
             step->start - step->first * step->bytes);
    if (step->action == LOAD)
        text_add(ptx, "@%%p ld.%s.u%d %%v, [%%a];\n", space, 8 * step->bytes);
    else if (step->action == STORE)
        text_add(ptx, "@%%p st.%s.u%d [%%a], %%v;\n", space, 8 * step->bytes);
    else if (step->action == ATOMIC)
        text_add(ptx, "@%%p red.%s.add.u32 [%%a], 1;\n", space);
    else if (step->action == BARRIER)
        text_add(ptx, "bar.sync 0;\n");
    else
        text_add(ptx, "@%%p bar.warp.sync %u;\n",
                 (~0u << step->first) & (~0u >> (31 - step->last)));
}

static PtxModule *compile(const Script *script, uint64_t address) {
    Text ptx = {0};
    text_add(&ptx,
             ".version 8.0\n.target sm_75\n.address_size 64\n.file 1 \"script.cu\"\n"
             ".shared .align 8 .b8 tile[%d];\n.visible .entry script() {\n"
             ".reg .pred %%p; .reg .b32 %%t, %%b; .reg .b64 %%a, %%base, %%v;\n"
             "mov.u32 %%t, %%tid.x; mov.u32 %%b, %%ctaid.x; mov.u64 %%v, 0;\n",
             BYTES);
    if (script->is_shared)
        text_add(&ptx, "mov.u64 %%base, tile;\n");
    else
        text_add(&ptx, "mov.u64 %%base, %llu;\n", (unsigned long long)address);
    for (int i = 0; i < STEPS; i++) {
        text_add(&ptx, ".loc 1 %d 0\n", i + 1);
        add_step(&ptx, &script->steps[i], script->is_shared ? "shared" : "global");
    }
    text_add(&ptx, "ret;\n}\n");
    PtxError error;
    PtxModule *module = ptx_parse(ptx.chars, ptx.length, &error);
    cr_assert_not_null(module, "line %d: %s", error.ptx_line, error.message);
    text_free(&ptx);
    return module;
}

static bool find_mapping(void *context, uint64_t address, Mapping *mapping) {
    const Allocation *array = context;
    *mapping = (Mapping){array->address, array->bytes, array->storage};
    return allocation_holds(array, address, 1);
}

static void run_checked(const Script *script, Heap *heap, Allocation *array) {
    PtxModule *module = compile(script, array->address);
    Kernel *kernel = kernel_new(module, ptx_find_kernel(module, "script"));
    DeviceChecks *checks = checks_new(heap);
    Timeline *stream = timeline_new();
    KernelLaunch launch = {.kernel = kernel,
                           .grid = {BLOCKS, 1, 1},
                           .block = {THREADS, 1, 1},
                           .find_mapping = find_mapping,
                           .mapping_context = array,
                           .observer_count = 1};
    launch.observers[0] = checks_kernel_begin(checks, stream, &launch);
    LaunchResult result = launch_run(&launch);
    cr_assert(result.finished, "fault %d on line %d", result.fault.kind, result.location->line);
    checks_kernel_end(checks);
    checks_flush(checks);
    timeline_free(stream);
    checks_free(checks);
    kernel_free(kernel);
    ptx_free(module);
}

// Fails on a pair of lines that do not race. Stores of one value count as races here.
static bool read_races(FILE *evidence, const Script *script, int seed) {
    bool found = false;
    char record[2000];
    rewind(evidence);
    while (fgets(record, sizeof record, evidence) != NULL) {
        if (strstr(record, "-race\t") == NULL && strstr(record, "same-value\t") == NULL &&
            strstr(record, "overlapping-blocks\t") == NULL)
            continue;
        char *rest = strstr(record, ".cu\t") + strlen(".cu\t");
        int a = strtol(rest, &rest, 10) - 1, b = strtol(rest, NULL, 10) - 1;
        cr_assert(steps_race(script, a < b ? a : b, a < b ? b : a), "seed %d: %s", seed, record);
        found = true;
    }
    rewind(evidence);
    cr_assert_eq(ftruncate(fileno(evidence), 0), 0);
    return found;
}

static bool has_race(const Script *script) {
    for (int late = 0; late < STEPS; late++)
        for (int early = 0; early <= late; early++)
            if (steps_race(script, early, late))
                return true;
    return false;
}

Test(race_detector, races_are_reported_in_random_kernels_that_have_them_and_in_no_others) {
    enum { SEEDS = 1500 };
    static Script script;
    FILE *evidence = tmpfile();
    cr_assert_not_null(evidence);
    setbuf(evidence, NULL);
    char *descriptor = text_format("%d", fileno(evidence));
    setenv("WORKBOOK_EVIDENCE", descriptor, 1);
    Heap *heap = heap_new();
    Allocation *array = heap_allocate(heap, ALLOCATION_VARIABLE, BYTES);
    int racy = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        make_script(&script, &(Random){seed});
        run_checked(&script, heap, array);
        cr_assert_eq(read_races(evidence, &script, seed), has_race(&script), "seed %d", seed);
        racy += has_race(&script);
    }
    cr_expect(racy > SEEDS / 5 && racy < SEEDS * 4 / 5, "%d are racy: a poor mix", racy);
    heap_delete(heap);
    free(descriptor);
    fclose(evidence);
}
