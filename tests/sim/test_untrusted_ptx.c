// PTX that is written to use up time or memory is refused or stopped, with the cause named.
// Each limit also has a case just like it that is small enough to run.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "common/sim/ptx/parser.h"
#include "tests/sim/bare_launch.h"

TestSuite(untrusted_ptx, .timeout = 300);

#define HEADER ".version 8.0 .target sm_75 .address_size 64 "

// Adds `piece` this many times, with each # in it replaced by the number of the copy.
static void repeat(Text *text, const char *piece, int count) {
    for (int i = 1; i <= count; i++) {
        for (const char *at = piece; *at != '\0'; at++) {
            if (*at == '#')
                text_add(text, "%d", i);
            else
                text_add_bytes(text, at, 1);
        }
    }
}

static void expect_parse_error(const char *start, const char *piece, int count, const char *cause) {
    Text text = {0};
    text_add(&text, HEADER "%s", start);
    repeat(&text, piece, count);
    PtxError error = {0};
    cr_assert_null(ptx_parse(text.chars, text.length, &error));
    cr_expect(strstr(error.message, cause), "%s", error.message);
    text_free(&text);
}

static void expect_unsupported(BareLaunch *bare, const char *body, const char *cause) {
    bare_launch(bare, body);
    cr_assert_eq(bare->faults[FAULT_UNSUPPORTED], 1);
    cr_expect(strstr(bare->detail, cause), "%s", bare->detail);
}

static void expect_finished(BareLaunch *bare, const char *body) {
    bare_launch(bare, body);
    cr_assert(bare->result.finished, "fault %d %s", bare->result.fault.kind, bare->detail);
}

// `prefix`, then copies of `piece`, then `suffix`. The caller frees it.
static char *repeated(const char *prefix, const char *piece, int count, const char *suffix) {
    Text text = {0};
    text_add(&text, "%s", prefix);
    repeat(&text, piece, count);
    text_add(&text, "%s", suffix);
    return text_take(&text);
}

Test(untrusted_ptx, the_size_of_a_module_is_limited) {
    expect_parse_error(".entry k() {", "a 1,1,1,1,1,1,1,1,1,1,1,1,1,1,1;", 300000, "too large");
    expect_parse_error("\n.file 1 \"a.cu\"\n.entry k() {", ".loc 1 # 1 ", 100001, "source lines");
    expect_parse_error(".global .u32 ", "a", 70000, "longer than");
}

Test(untrusted_ptx, a_file_name_has_no_control_characters) {
    const char *text = HEADER "\n.file 1 \"a\\033\\n.cu\"\n.entry k() { .loc 1 2 3 ret; }";
    PtxError error;
    PtxModule *module = ptx_parse(text, strlen(text), &error);
    cr_assert_str_eq(module->functions[0].location->file, "a??.cu");
    ptx_free(module);
}

// Here the step back to the head of the loop is not a branch.
Test(untrusted_ptx, an_endless_loop_that_is_entered_in_the_middle_is_stopped) {
    BareLaunch bare = {0};
    bare_launch(&bare, "bra MIDDLE; TOP: add.u32 %r0, %r0, 1; MIDDLE: bra TOP;");
    cr_assert_eq(bare.faults[FAULT_ENDLESS_LOOP], 1);
    BareLaunch divergent = {0};
    bare_launch(&divergent, "setp.lt.u32 %p0, %t, 5; bra MIDDLE; TOP: add.u32 %r0, %r0, 1;"
                            "MIDDLE: @%p0 bra TOP; bra TOP;");
    cr_assert_eq(divergent.faults[FAULT_ENDLESS_LOOP], 1);
}

Test(untrusted_ptx, a_wait_that_is_entered_in_the_middle_lets_the_writer_run) {
    BareLaunch bare = {.threads = 64};
    expect_finished(&bare, "setp.ge.u32 %p0, %t, 32; @%p0 st.volatile.global.u32 [%base], 1;"
                           "bra TEST; TOP: add.u32 %r1, %r1, 1;"
                           "TEST: ld.volatile.global.u32 %r0, [%base]; setp.eq.u32 %p1, %r0, 0;"
                           "@%p1 bra TOP;");
}

// With enough of them, the offset of a parameter in its frame would overflow 32 bits.
Test(untrusted_ptx, parameters_cannot_make_a_huge_frame) {
    const char *piece = "{ .param .b8 p[32768]; st.param.b32 [p + 32764], #; }";
    char *few = repeated("", piece, 3, ""), *many = repeated("", piece, 1000, "");
    expect_finished(&(BareLaunch){0}, few);
    expect_unsupported(&(BareLaunch){0}, many, "too large");
    free(few);
    free(many);
}

Test(untrusted_ptx, branch_tables_cannot_multiply_into_huge_code) {
    char *table = repeated("T: .branchtargets END", ", END", 5000, ";");
    char *few = repeated(table, "brx.idx %t, T;", 3, "END:");
    char *many = repeated(table, "brx.idx %t, T;", 5000, "END:");
    expect_finished(&(BareLaunch){0}, few);
    expect_unsupported(&(BareLaunch){0}, many, "too large");
    free(table);
    free(few);
    free(many);
}

// Finding the members of each loop takes time in proportion to the square of the nesting depth.
Test(untrusted_ptx, deeply_nested_loops_cannot_stall_the_decoder) {
    for (int depth = 20; depth <= 20000; depth *= 1000) {
        char *heads = repeated("setp.ne.u32 %p0, 0, 0;", "L#: add.u32 %r0, %r0, 1;", depth, "");
        char *body = repeated(heads, "@%p0 bra L#;", depth, "");
        if (depth == 20)
            expect_finished(&(BareLaunch){0}, body);
        else
            expect_unsupported(&(BareLaunch){0}, body, "too large");
        free(heads);
        free(body);
    }
}

// Every block waits for a flag that nothing sets, so all of them hold their stacks at once.
Test(untrusted_ptx, the_stacks_of_all_running_blocks_are_limited) {
    const char *body = ".local .align 4 .b8 big[500000]; st.local.u32 [big], 1;"
                       "WAIT: ld.volatile.global.u32 %r0, [%base]; setp.eq.u32 %p0, %r0, 0;"
                       "@%p0 bra WAIT;";
    expect_finished(&(BareLaunch){.blocks = 8, .threads = 1024, .words = {1}}, body);
    expect_unsupported(&(BareLaunch){.blocks = 1000, .threads = 1024}, body,
                       "registers and stacks");
}

#define PRINTF_OF_WORDS                                                                            \
    "{ .param .b64 format; .param .b64 values; st.param.b64 [format], %base;"                      \
    "st.param.b64 [values], 0; call vprintf, (format, values); }"

static BareLaunch printing_wide_fields(void) {
    BareLaunch bare = {.threads = 1,
                       .functions = ".extern .func vprintf(.param .b64 a, .param .b64 b);"};
    char *format = repeated("", "%4096d", 2000, "");
    memcpy(bare.words, format, strlen(format));
    free(format);
    return bare;
}

Test(untrusted_ptx, one_printf_writes_about_a_mebibyte_at_most) {
    BareLaunch bare = printing_wide_fields();
    expect_finished(&bare, PRINTF_OF_WORDS);
    cr_assert_eq(bare.printed_bytes, 1 << 20);
}

Test(untrusted_ptx, slow_instructions_count_as_many_in_an_endless_loop) {
    BareLaunch printing = printing_wide_fields();
    bare_launch(&printing, "AGAIN:" PRINTF_OF_WORDS "bra AGAIN;");
    cr_assert_eq(printing.faults[FAULT_ENDLESS_LOOP], 1);
    cr_assert_lt(printing.result.warp_instructions, 1000);

    BareLaunch calling = {.functions =
                              ".func f() { .local .b32 big[100000]; st.local.u32 [big], 1; }"};
    bare_launch(&calling, "AGAIN: call f; bra AGAIN;");
    cr_assert_eq(calling.faults[FAULT_ENDLESS_LOOP], 1);
    cr_assert_lt(calling.result.warp_instructions, 10000);
}
