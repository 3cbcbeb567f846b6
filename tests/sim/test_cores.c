// Several cores must give exactly the memory, events and findings that one core gives.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/random.h"
#include "common/base/text.h"
#include "tests/sim/bare_launch.h"
#include "tests/sim/program.h"

TestSuite(cores, .timeout = 600);

enum { BLOCKS = 250, THREADS = 40 };

// Makes the blocks worth sharing out. It leaves in %d0 the address of words[%b], in %p0 whether
// this is thread 0, and in %p1 whether this is block 200.
#define PROLOGUE                                                                                   \
    "mov.u32 %r9, 0; BUSY: add.u32 %r9, %r9, 1; setp.lt.u32 %p9, %r9, 80; @%p9 bra BUSY;"          \
    "mad.wide.u32 %d0, %b, 4, %base; setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %b, 200;"

// Returns the run on four cores, having compared it with the run on one.
static const Bare *run_both_ways(const char *functions, const char *body) {
    static Bare runs[2];
    char *whole = text_format("%s%s", PROLOGUE, body);
    for (int i = 0; i < 2; i++) {
        runs[i] = (Bare){
            .blocks = BLOCKS, .threads = THREADS, .functions = functions, .cores = 1 + 3 * i};
        for (int word = 0; word < BARE_WORDS; word++)
            runs[i].words[word] = word;
        bare_launch(&runs[i], whole);
    }
    free(whole);
    const Bare *one = &runs[0], *four = &runs[1];
    cr_assert_eq(one->faults[FAULT_UNSUPPORTED], 0, "%s", one->detail);
    cr_assert_eq(one->result.rehearsed_blocks, 0);
    cr_assert_arr_eq(one->words, four->words, sizeof one->words, "%s", body);
    cr_assert_eq(one->digest, four->digest, "%s", body);
    cr_assert_eq(one->result.finished, four->result.finished);
    cr_assert_eq(one->result.warp_instructions, four->result.warp_instructions);
    cr_assert_eq(one->result.thread_instructions, four->result.thread_instructions);
    cr_assert_str_eq(one->printed, four->printed);
    return four;
}

static bool was_shared(const Bare *bare) {
    return bare->result.rehearsed_blocks > BLOCKS / 2;
}

Test(cores, independent_blocks_are_shared_out) {
    const Bare *bare = run_both_ways(
        ".shared .align 4 .b8 tile[160];",
        ".local .align 4 .b8 own[8]; ld.global.u32 %r0, [%own + 8000]; st.local.u32 [own + 4], %r0;"
        "mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 4, %r1; ld.local.u32 %r2, [own + 4];"
        "st.shared.u32 [%r1], %r2; bar.sync 0; membar.gl; @!%p0 ret;"
        "ld.shared.u32 %r3, [tile + 156]; add.u32 %r3, %r3, %b; st.global.u32 [%d0], %r3;");
    cr_assert(was_shared(bare));
    cr_assert_eq(bare->words[BLOCKS - 1], 2000 + THREADS - 1 + BLOCKS - 1);
}

Test(cores, a_block_sees_what_the_one_before_stored) {
    const Bare *bare = run_both_ways(NULL, "@!%p0 ret; ld.global.u32 %r0, [%d0];"
                                           "add.u32 %r0, %r0, 3; st.global.u32 [%d0 + 4], %r0;");
    cr_assert_eq(bare->words[BLOCKS], 3 * BLOCKS);
}

// Its batch has by then made stores and atomics, which must be taken back.
Test(cores, one_early_load_costs_only_a_few_blocks) {
    const Bare *bare =
        run_both_ways(NULL, "@!%p0 ret; red.global.add.u32 [%base + 4000], 1; mov.u32 %r0, 7;"
                            "st.global.u32 [%d0 + 4], %r0; @%p1 ld.global.u32 %r0, [%d0];"
                            "@%p1 st.global.u32 [%base], %r0;");
    cr_assert(was_shared(bare));
    cr_assert_eq(bare->words[0], 7);
    cr_assert_eq(bare->words[1000], 1000 + BLOCKS);
}

// The sum of these floats depends on their order.
Test(cores, atomics_with_unused_results_keep_their_order) {
    cr_assert(was_shared(
        run_both_ways(NULL, "mad.lo.u32 %r0, %b, 977, %t; cvt.rn.f32.u32 %r1, %r0;"
                            "sqrt.rn.f32 %r1, %r1; atom.global.add.f32 %r2, [%base], %r1;"
                            "neg.s32 %r0, %r0; atom.global.min.s32 %r3, [%base + 4], %r0;")));
}

Test(cores, tickets_are_drawn_on_one_core) {
    const Bare *bare = run_both_ways(
        NULL, "@!%p0 ret; atom.global.add.u32 %r0, [%base], 2; st.global.u32 [%d0 + 4], %r0;");
    cr_assert_eq(bare->result.rehearsed_blocks, 0);
    cr_assert_eq(bare->words[BLOCKS], 2 * (BLOCKS - 1));
}

Test(cores, leftovers_in_shared_memory_are_the_same) {
    const Bare *bare = run_both_ways(".shared .align 4 .b8 word[4];",
                                     "@!%p0 ret; ld.shared.u32 %r0, [word]; st.global.u32 [%d0], "
                                     "%r0; st.shared.u32 [word], %b;");
    cr_assert(was_shared(bare));
    cr_assert_eq(bare->words[200], 0);
    cr_assert_eq(bare->words[203], 202);
}

Test(cores, a_late_block_fails_in_its_turn) {
    const struct {
        const char *body;
        FaultKind kind;
    } cases[] = {
        {"@%p1 trap;", FAULT_TRAP},
        {"@%p1 st.global.u32 [%base + 100000], %b;", FAULT_ILLEGAL_ADDRESS},
        {"@%p1 ld.global.u32 %r0, [%base + 2];", FAULT_MISALIGNED},
        {"SPIN: @%p1 bra SPIN;", FAULT_ENDLESS_LOOP},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *body = text_format("%s @%%p0 st.global.u32 [%%d0], 1;", cases[i].body);
        const Bare *bare = run_both_ways(NULL, body);
        cr_assert(was_shared(bare) && !bare->result.finished, "%s", body);
        cr_assert_eq(bare->result.fault.kind, cases[i].kind, "%s", body);
        cr_assert_eq(bare->words[199], 1);
        free(body);
    }
}

Test(cores, a_block_can_wait_for_a_later_one) {
    const Bare *bare = run_both_ways(
        NULL, "@!%p0 ret; setp.eq.u32 %p2, %b, 230; @%p2 st.volatile.global.u32 [%base], 9;"
              "@!%p1 ret; WAIT: ld.volatile.global.u32 %r0, [%base]; setp.eq.u32 %p3, %r0, 0;"
              "@%p3 bra WAIT; st.global.u32 [%d0], %r0;");
    cr_assert(was_shared(bare) && bare->result.finished);
    cr_assert_eq(bare->words[200], 9);
}

// Each access is made by one block in so many, so that some batches collide and some do not.
static void add_random_access(Text *body, Random *random) {
    static const char *const accesses[] = {
        "ld.global.u32 %r1, [%d1]",           "ld.global.s8 %r1, [%d1 + 1]",
        "ld.global.v2.u32 {%r1, %r4}, [%d1]", "st.global.u32 [%d1], %r0",
        "st.global.u16 [%d1 + 2], %r0",       "st.global.v2.u32 [%d1], {%r0, %b}",
        "red.global.xor.b32 [%d1], %r0",      "atom.global.exch.b32 %r5, [%d1], %r0",
    };
    text_add(body, "mul.lo.u32 %%r2, %%b, %ld; mad.lo.u32 %%r2, %%t, %ld, %%r2;",
             random_between(random, 0, 300), random_between(random, 0, 2));
    text_add(body, "and.b32 %%r2, %%r2, %d; mad.wide.u32 %%d1, %%r2, 8, %%base;",
             BARE_WORDS / 2 - 1);
    text_add(body, "rem.u32 %%r3, %%b, %ld; setp.eq.u32 %%p2, %%r3, 0; @%%p2 %s;",
             random_between(random, 1, 12), accesses[random_between(random, 0, 7)]);
    text_add(body, "mad.lo.u32 %%r0, %%r0, 31, %%r1;");
}

Test(cores, random_races_come_out_the_same) {
    Random random = {8};
    int shared = 0, kernels = 60;
    for (int i = 0; i < kernels; i++) {
        Text body = {0};
        text_add(&body, "mov.u32 %%r0, %%b; mov.u32 %%r1, %%t;");
        for (int access = 0; access < 3; access++)
            add_random_access(&body, &random);
        shared += was_shared(run_both_ways(NULL, text_chars(&body)));
        text_free(&body);
    }
    cr_assert(shared > 0 && shared < kernels, "%d were shared", shared);
}

Test(cores, findings_counts_and_modelled_times_are_the_same) {
    ProgramRun one = program_run("late_mistakes", NULL, "SIM_COUNTERS=/dev/stdout SIM_CORES=1");
    ProgramRun four = program_run("late_mistakes", NULL, "SIM_COUNTERS=/dev/stdout SIM_CORES=4");
    cr_assert_str_eq(one.output, four.output);
    cr_assert_str_eq(one.errors, four.errors);
    cr_expect(strstr(four.output, "block 900 speaks") != NULL, "%s", four.output);
    static const char *const kinds[] = {"shared-race", "global-race", "same-value",
                                        "unwritten-read", "out-of-bounds"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        cr_expect(program_found(&four, "late_mistakes", kinds[i], kinds[i]), "%s", four.errors);
    program_run_free(&one);
    program_run_free(&four);
}

Test(cores, a_bad_count_is_refused) {
    ProgramRun run = program_run("late_mistakes", NULL, "SIM_CORES=all");
    cr_assert_eq(run.status, 2);
    cr_assert(strstr(run.errors, "SIM_CORES") && strstr(run.errors, "a whole number"));
    program_run_free(&run);
}
