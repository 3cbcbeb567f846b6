// What is flagged, and the near misses that are not.
#include <criterion/criterion.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/policy/similarity.h"
#include "grader/class/policy/tampering.h"
#include "grader/class/support/exercises.h"
#include "grader/class/support/notes.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(flags, .init = fixture_open, .fini = fixture_close, .timeout = 120);

static const char *invented(uint64_t seed, const char *variable) {
    return text_format("%s%s", exercises_find(exercises, "4")->skeleton,
                       invented_code(seed, variable));
}

Test(flags, similar_files_are_found_through_spacing_and_renaming) {
    put("in/first/reduction.c", invented(1, "sum"));
    put("in/respaced/reduction.c", text_format("\xEF\xBB\xBF\r\n  %s", invented(1, "sum")));
    put("in/second/reduction.c", invented(2, "sum"));
    put("in/renamed/reduction.c", text_format("// All mine.\n%s", invented(2, "total")));
    put("in/honest/reduction.c", invented(3, "sum"));
    assert_class("in", 0);
    assert_has(notes_of("first", "copy"),
               "identical, apart from spacing and comments, to the file of respaced");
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

static const char *without_comments(const char *source) {
    put("commented.c", source);
    assert_shell("sed 's|//.*||' commented.c");
    return get("output.txt");
}

Test(flags, the_code_that_the_hints_give_is_never_flagged_and_the_report_says_so_once) {
    static const char *const chapters[] = {"1", "4", "14", "22"};
    for (size_t i = 0; i < COUNT_OF(chapters); i++) {
        const char *code = without_comments(solution_with(chapters[i], NULL, NULL));
        hand_in("bare", chapters[i], code);
        hand_in("twin", chapters[i], code);
        hand_in("hinted", chapters[i], text_format("// I followed the third hint.\n%s", code));
    }
    hand_in("bare", "27", answer(0));
    assert_class("sent", 0);
    assert_lacks(get("out/results.json"), "copy\"");
    assert_has(get("out/report.html"), "cannot show copying in 01-hello-openmp, 04-reduction, "
                                       "14-vector-add, 22-transpose: ");
}

Test(flags, a_long_solutions_code_is_flagged_whatever_the_comments) {
    const char *code = without_comments(solution_with("27", NULL, NULL));
    hand_in("bare", "27", code);
    hand_in("commented", "27", text_format("// All my own work.\n%s", code));
    hand_in("unstarted", "27", exercises_find(exercises, "27")->skeleton);
    assert_class("sent", 0);
    assert_has(notes_of("bare", "solution-copy"), "has the published solution's code");
    cr_assert_str_eq(notes_of("commented", "solution-copy"), notes_of("bare", "solution-copy"));
    cr_assert_str_empty(notes_of("unstarted", "solution-copy"));
    assert_lacks(get("out/report.html"), "cannot show copying");
    assert_shell("grep -l 'The solution' out/compare/* | wc -l");
    assert_file("output.txt", "2\n");
}

Test(flags, many_copies_cannot_hide_behind_their_comments) {
    for (int i = 0; i < 9; i++)
        put(text_format("in/s%d/reduction.c", i),
            text_format("// By s%d.\n%s", i, invented(1, "a")));
    assert_class("in", 0);
    for (int i = 0; i < 9; i++)
        assert_has(notes_of(text_format("s%d", i), "copy"), "identical");
}

static size_t count_similar(const char *first_team, const char *second_team) {
    NoteList notes = {0};
    Similarity *similarity = similarity_start(exercises_find(exercises, "4"));
    similarity_add(similarity, (Author){"a", first_team, &notes}, invented(1, "sum"));
    similarity_add(similarity, (Author){"b", second_team, &notes}, invented(1, "total"));
    similarity_finish(similarity);
    return notes.count;
}

Test(flags, teammates_may_have_similar_files) {
    cr_expect_eq(count_similar("red", "red"), 0);
    cr_expect_eq(count_similar("red", "blue"), 2);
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
