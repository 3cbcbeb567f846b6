// The parts of grader/engine/integrity, one at a time. test_forgery.c tests them together.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/random.h"
#include "common/base/string_list.h"
#include "grader/engine/integrity/allowed_imports.h"
#include "grader/engine/integrity/clock_audit.h"
#include "grader/engine/integrity/gimple_dump.h"
#include "grader/engine/integrity/object_listing.h"

static void expect_imports(const char *names, bool allowed) {
    StringList list = {0};
    strings_split(&list, names);
    for (size_t i = 0; i < list.count; i++)
        cr_expect_eq(symbol_may_be_imported(list.items[i]), allowed, "%s", list.items[i]);
    strings_free(&list);
}

Test(integrity, the_variants_of_allowed_functions_are_allowed) {
    expect_imports("sqrt sqrtf sincosl expf128 __exp_finite __powf_finite __isnanf _ZGVdN4v_sin "
                   "__printf_chk __memcpy_chk __isoc99_sscanf __isoc23_strtol fputs_unlocked "
                   "__ctype_b_loc erand48 drand48_r omp_get_wtime GOMP_parallel __tsan_read4 "
                   "__divti3 __muldc3 __multf3 __extenddftf2 __floatuntidf __popcountdi2 __powidf2 "
                   "__aarch64_ldadd4_relax __stack_chk_guard __atomic_load_16",
                   true);
}

Test(integrity, functions_that_reach_outside_the_program_are_not) {
    expect_imports("write __write dprintf __dprintf_chk fdopen fopen fopen64 freopen open __open_2 "
                   "__read_chk syscall mmap mprotect dlsym fork system signal sigaction setenv "
                   "environ pthread_create longjmp __dup2 __wait4 login logout sinful observer_end "
                   "call_array __real_malloc __wrap_malloc __asan_unpoison_memory_region "
                   "__sanitizer_set_report_path __executable_start __libc_stack_end _chk",
                   false);
}

static const char symbols_listing[] =
    "Symbol table '.symtab' contains 5 entries:\n"
    "   Num:    Value          Size Type    Bind   Vis      Ndx Name\n"
    "     0: 0000000000000000     0 NOTYPE  LOCAL  DEFAULT  UND \n"
    "     1: 0000000000000000     0 FILE    LOCAL  DEFAULT  ABS GOMP_file.c\n"
    "     2: 0000000000000000    29 FUNC    LOCAL  DEFAULT    1 helper\n"
    "     3: 0000000000000000     0 NOTYPE  WEAK   DEFAULT  UND write@GLIBC_2.2.5\n"
    "     4: 0000000000000020    64 FUNC    GLOBAL DEFAULT [VARIANT_PCS]     1 vector\n";

Test(integrity, a_symbol_table_is_read) {
    char *text = text_copy(symbols_listing);
    ObjectSymbols symbols = object_listing_symbols(text);
    cr_assert_eq(symbols.count, 3);
    cr_expect(symbols.items[0].is_local && symbols.items[0].is_defined);
    cr_expect_str_eq(symbols.items[1].name, "write");
    cr_expect(!symbols.items[1].is_local && !symbols.items[1].is_defined);
    cr_expect_str_eq(symbols.items[2].name, "vector");
    cr_expect(symbols.items[2].is_defined);
    free(symbols.items);
    free(text);
}

Test(integrity, a_system_call_is_an_instruction_and_not_a_name) {
    cr_expect(object_listing_has_system_call("  1c:\tsyscall\n"));
    cr_expect(object_listing_has_system_call("  1c:\trex.W syscall \n"));
    cr_expect(object_listing_has_system_call("  1c:\tint    $0x80\n"));
    cr_expect(object_listing_has_system_call("   8:\tsvc\t#0x0\n"));
    cr_expect_not(object_listing_has_system_call("00 <syscall>:\n  1c:\tcall   0 <syscall>\n"
                                                 "  21:\tint3\n  22:\tfrintx\ts0, s0\n"));
}

static const char dump_text[] = "__attribute__((noinline))\n"
                                "void quiet ()\n"
                                "[a.c:3:1] {\n"
                                "  [a.c:4:5] puts ([a.c:4:10] \"fork \\\" __asm__(\\\"x\\\")\");\n"
                                "  [a.c:5:5] __asm__ __volatile__(\"pause\" :  :  : \"memory\");\n"
                                "  [a.c:6:5] fork.1 = forked;\n"
                                "}\n"
                                "__attribute__((noinline, no_sanitize (thread)))\n"
                                "void loud ()\n"
                                "[a.c:9:1] {\n"
                                "  [a.c:10:5] *fork ();\n"
                                "  [b.h:2:5] dup (1);\n"
                                "  [a.c:12:5] __asm__ __volatile__(\"nop\n\tsyscall\");\n"
                                "}\n";

Test(integrity, a_dump_gives_lines_and_strings_in_it_are_not_code) {
    GimpleDump dump = {dump_text, "a.c"};
    const char *attribute;
    cr_expect_eq(gimple_find_symbol(dump, "fork").line, 10);
    cr_expect_eq(gimple_find_symbol(dump, "loud").line, 9);
    cr_expect(gimple_find_symbol(dump, "dup").found && gimple_find_symbol(dump, "dup").line == 0);
    cr_expect_not(gimple_find_symbol(dump, "put").found);
    cr_expect_eq(gimple_find_uninstrumented(dump, &attribute).line, 9);
    cr_expect_str_eq(attribute, "no_sanitize");
    cr_expect_eq(gimple_find_assembly(dump).line, 12);
}

// Changes some characters after the first `intact` bytes, and may cut the text short there.
static char *damage(const char *original, size_t intact, Random *random) {
    static const char characters[] = "\"\\[]:@ \n\t(0"; // The final zero byte is one of them.
    char *text = text_copy(original);
    for (int i = 0; i < 8; i++)
        text[random_between(random, (long)intact, (long)strlen(original) - 1)] =
            characters[random_between(random, 0, sizeof characters - 1)];
    return text;
}

Test(integrity, damage_to_a_listing_changes_nothing_that_came_before_it) {
    Random random = {13};
    for (int round = 0; round < 3000; round++) {
        char *text = damage(dump_text, strstr(dump_text, "  [a.c:5:5]") - dump_text, &random);
        GimpleDump dump = {text, "a.c"};
        const char *attribute;
        cr_assert_eq(gimple_find_symbol(dump, "puts").line, 4);
        cr_assert_neq(gimple_find_symbol(dump, "fork").line, 4);
        cr_assert_neq(gimple_find_assembly(dump).line, 4);
        cr_assert_neq(gimple_find_uninstrumented(dump, &attribute).line, 3);
        cr_assert_not(object_listing_has_system_call(text) && !strstr(text, "syscall"));
        free(text);
        text =
            damage(symbols_listing, strstr(symbols_listing, "     3:") - symbols_listing, &random);
        ObjectSymbols symbols = object_listing_symbols(text);
        cr_assert_str_eq(symbols.items[0].name, "helper");
        free(symbols.items);
        free(text);
    }
}

// The claim is that four threads shared `steps` evenly. `seconds` is what each really used.
static bool is_believed(double steps, double task_steps, int threads, const double *seconds) {
    Counts counts = {0};
    counts_add(&counts, "largest team", 4, 0);
    counts_add(&counts, "work", steps, 0);
    counts_add(&counts, "team work", steps, 0);
    counts_add(&counts, "busiest work", steps / 4, 0);
    counts_add(&counts, "task work", task_steps, 0);
    TeamUsage before = {.count = threads}, after = {.count = threads};
    for (int i = 0; i < threads; i++) { // Every thread has run in earlier cases, and waited long.
        before.threads[i] = (ThreadUsage){100 + i, 1, 0};
        after.threads[i] = (ThreadUsage){100 + i, 1 + seconds[i], 60};
    }
    bool believed = clock_audit_agrees(&counts, &before, &after);
    counts_free(&counts);
    return believed;
}

Test(integrity, a_balanced_team_is_not_believed_if_one_thread_did_the_work) {
    cr_expect_not(is_believed(1e4, 0, 1, (double[]){1e-3}));
    cr_expect_not(is_believed(1e4, 0, 4, (double[]){1e-3, 0, 0, 0}));
    cr_expect_not(is_believed(1e4, 1e4, 1, (double[]){1e-3}));
    cr_expect_not(is_believed(1e9, 0, 4, (double[]){1e-3, 1e-5, 1e-5, 1e-5}));
    cr_expect_not(is_believed(1e4, 0, 4, (double[]){0.2, 1e-5, 1e-5, 1e-5}));
}

Test(integrity, honest_clocks_are_believed) {
    cr_expect(is_believed(1e7, 0, 4, (double[]){0.2, 0.1, 0.1, 0.1}));
    cr_expect(is_believed(40, 0, 4, (double[]){0.02, 2e-6, 2e-6, 2e-6}), "a tiny case");
    cr_expect(is_believed(1e7, 1e7, 4, (double[]){1e-3, 1e-5, 1e-5, 0.4}), "tasks");
    cr_expect(is_believed(1e7, 0, 0, NULL), "a kernel with no figures");
    cr_expect(is_believed(1e7, 0, 4, (double[]){0, 0, 0, 0}), "a kernel whose figures stand still");
}
