#include "tests/class/term_fixture.h"

#include <criterion/criterion.h>

#include "common/base/text.h"

void put_late_course(const char *more) {
    put("course.ini", text_format("[assignment lab]\nchapters = 4\ndeadline = 2026-03-01 23:59\n"
                                  "[late]\npercent a day = 10\n%s",
                                  more));
}

void send_canvas(const char *download, char student, int attachment, bool is_late, int points) {
    put(text_format("%s/%c%s_%d_%d_reduction.c", download, student, is_late ? "_LATE" : "",
                    1001 + student - 'a', 52000 + attachment),
        answer(points));
}

void send_attempt(const char *download, const char *student, int day, const char *file,
                  int points) {
    put(text_format("%s/Lab_%s_attempt_2026-03-%02d-12-00-00_%s", download, student, day, file),
        answer(points));
}

double total_of(const char *student) {
    return number_at(result_of(student), "total");
}

bool is_held(const char *student, const char *assignment) {
    int held = 0;
    cr_assert_eq(
        json_unpack(result_of(student), "{s{s{sb}}}", "assignments", assignment, "held", &held), 0);
    return held;
}

void dismiss_flag(const char *text) {
    assert_grader("dismiss --out out", 0);
    const char *list = get("output.txt"), *line = strstr(list, text);
    assert_has(list, text);
    while (line > list && line[-1] != '\n')
        line--;
    assert_grader(text_format("dismiss %.10s --reason checked --out out", line), 0);
}
