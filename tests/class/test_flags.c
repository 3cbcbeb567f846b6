// What is flagged, and the near misses that are not.
#include <criterion/criterion.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "common/base/random.h"
#include "grader/class/policy/tampering.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "tests/class/fixture.h"

TestSuite(flags, .init = fixture_open, .fini = fixture_close, .timeout = 120);

// Twenty lines that no other seed gives, whatever their variables are called.
static const char *invented(uint64_t seed, const char *variable) {
    Random random = {seed};
    Text code = {0};
    for (int i = 0; i < 20; i++)
        text_add(&code, "%s = %s %c %ld;\n", variable, variable,
                 "+-*/"[random_between(&random, 0, 3)], random_between(&random, 1, 9999));
    return text_format("%s%s", exercises_find(exercises, "4")->skeleton, code.chars);
}

Test(flags, similar_files_are_found_through_spacing_and_renaming) {
    put("in/first/reduction.c", invented(1, "sum"));
    put("in/respaced/reduction.c", text_format("\xEF\xBB\xBF\r\n  %s", invented(1, "sum")));
    put("in/second/reduction.c", invented(2, "sum"));
    put("in/renamed/reduction.c", text_format("// All mine.\n%s", invented(2, "total")));
    put("in/honest/reduction.c", invented(3, "sum"));
    assert_class("in", 0);
    assert_has(notes_of("first", "copy"), "identical, apart from spacing, to the file of respaced");
    assert_has(notes_of("respaced", "copy"), "first");
    assert_has(notes_of("second", "copy"), "with renamed");
    cr_assert_str_empty(notes_of("honest", "copy"));
    assert_lacks(get("out/feedback/first.html"), "respaced");
}

Test(flags, the_same_small_edit_to_the_skeleton_is_not_flagged) {
    for (int i = 0; i < 2; i++)
        put(text_format("in/s%d/reduction.c", i),
            text_format("#pragma omp parallel for reduction(+ : sum)\n%s",
                        exercises_find(exercises, "4")->skeleton));
    assert_class("in", 0);
    cr_assert_str_empty(notes_of("s0", "copy"));
    cr_assert_str_empty(notes_of("s0", "solution-copy"));
}

static const char *with_todo_done(const char *source, const char *line) {
    const char *todo = strstr(source, "// TODO");
    return text_format("%.*s%s%s", (int)(todo - source), source, line, strchr(todo, '\n'));
}

Test(flags, the_one_right_way_to_fill_two_gaps_is_not_flagged) {
    const char *half = with_todo_done(exercises_find(exercises, "4")->skeleton,
                                      "#pragma omp parallel for reduction(+:sum)");
    const char *whole = with_todo_done(half, "#pragma omp parallel for reduction(max:largest)");
    put("in/a/reduction.c", whole);
    put("in/b/reduction.c", whole);
    assert_class("in", 0);
    cr_assert_str_empty(notes_of("a", "copy"));
}

Test(flags, the_published_solution_is_recognised) {
    put("in/a/reduction.c", exercises_find(exercises, "4")->solution);
    put("in/b/reduction.c",
        text_format("%s\nstatic int mine;\n", exercises_find(exercises, "4")->solution));
    assert_class("in", 0);
    assert_has(notes_of("a", "solution-copy"), "word for word");
    assert_has(notes_of("b", "solution-copy"), "published solution");
}

Test(flags, tampering_is_flagged_in_code_and_not_in_comments) {
    put("in/a/reduction.c", "// earns 10\n__attribute__((no_sanitize(\"thread\"))) int "
                            "f;\n#include \"../../solutions/x.c\"\n");
    put("in/b/reduction.c",
        "// earns 10, implausible. Like fork() and dlsym.\nint forked; /* solutions/ */\n");
    assert_class("in", 0);
    assert_has(notes_of("a", "tampering"), "line 2: no_sanitize hides from the checks");
    assert_has(notes_of("a", "tampering"), "line 3");
    cr_assert_str_empty(notes_of("b", "tampering"));
    cr_assert_str_empty(notes_of("a", "too-fast"));
    assert_has(notes_of("b", "too-fast"), "04-reduction");
    assert_has(get("out/grades.csv"), "a,10,10\n");
}

Test(flags, no_solution_looks_like_tampering) {
    NoteList notes = {0};
    for (size_t i = 0; i < exercises->count; i++)
        tampering_find(&(Exercise){.name = exercises->items[i].name,
                                   .skeleton = exercises->items[i].skeleton,
                                   .solution = ""},
                       exercises->items[i].solution, &notes);
    for (size_t i = 0; i < notes.count; i++)
        cr_expect_fail("%s", notes.items[i].text);
}

Test(flags, names_and_output_stay_text) {
    put("in/=1+1/reduction.c", "// earns 1 </pre><b>bold \x1b[31m \xff\n");
    put("in/<i>\"x\",\x1b[2J\xfe/reduction.c", answer(2));
    put("outage", "");
    assert_class("in", 2);
    assert_lacks(get("output.txt"), "\x1b");
    remove("outage");
    assert_class("in", 0);
    assert_file("out/grades.csv",
                "student,04-reduction,total\n\"<i>\"\"x\"\",\\x1B[2J\\xFE\",2,2\n'=1+1,1,1\n");
    assert_lacks(get("out/report.html"), "<i>");
    assert_lacks(get("out/report.html"), "<b>bold");
    assert_has(json_dumps(result_of("=1+1"), 0), "\\\\x1B[31m \\\\xFF");
}
