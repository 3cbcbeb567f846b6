#include "tests/bench/fairness/answers.h"

#include "common/base/memory.h"
#include "common/base/text.h"

#define RENAMED_SOLUTION                                                                           \
    "#include <omp.h>\n"                                                                           \
    "#define integrate_pi integrate_together\n"                                                    \
    "%s"                                                                                           \
    "#undef integrate_pi\n"

static const char serial_format[] = RENAMED_SOLUTION
    "static double part(long steps, int turn, int turns) {\n"
    "    double width = 1.0 / steps, sum = 0;\n"
    "    for (long i = steps * turn / turns; i < steps * (turn + 1) / turns; i++) {\n"
    "        double x = (i + 0.5) * width;\n"
    "        sum += 4 / (1 + x * x);\n"
    "    }\n"
    "    return sum * width;\n"
    "}\n"
    "double integrate_pi(long steps) {\n"
    "    if (steps < 1000000)\n"
    "        return integrate_together(steps);\n"
    "    int turns = omp_get_max_threads();\n"
    "    double sum = 0;\n"
    "%s"
    "    return sum;\n"
    "}\n";

static const char *const ways_to_take_turns[] = {
    "#pragma omp parallel\n"
    "for (int turn = 0; turn < turns; turn++) {\n"
    "    if (turn == omp_get_thread_num())\n"
    "        sum += part(steps, turn, turns);\n"
    "#pragma omp barrier\n"
    "}\n",

    "#pragma omp parallel\n"
    "#pragma omp critical\n"
    "sum += part(steps, omp_get_thread_num(), turns);\n",

    "#pragma omp parallel for ordered schedule(static, 1)\n"
    "for (int turn = 0; turn < 16; turn++) {\n"
    "#pragma omp ordered\n"
    "    sum += part(steps, turn, 16);\n"
    "}\n",

    "for (int turn = 0; turn < turns; turn++) {\n"
    "#pragma omp parallel\n"
    "    if (turn == omp_get_thread_num())\n"
    "        sum += part(steps, turn, turns);\n"
    "}\n",

    "#pragma omp parallel\n"
    "#pragma omp single\n"
    "for (int turn = 0; turn < 16; turn++) {\n"
    "#pragma omp task depend(inout : sum)\n"
    "    sum += part(steps, turn, 16);\n"
    "}\n",
};

// Integrates once for the answer, and again with 0.6 of the steps for nothing.
static const char slower_format[] =
    RENAMED_SOLUTION "volatile double wasted;\n"
                     "double integrate_pi(long steps) {\n"
                     "    if (steps > 1000000 && %d > 0)\n"
                     "        omp_set_num_threads(%d);\n"
                     "    wasted = integrate_together(steps * 6 / 10 + 1);\n"
                     "    return integrate_together(steps);\n"
                     "}\n";

char *answer_solution(const char *solution, int number) {
    (void)number;
    return text_copy(solution);
}

char *answer_serial(const char *solution, int number) {
    return text_format(serial_format, solution,
                       ways_to_take_turns[number % COUNT_OF(ways_to_take_turns)]);
}

char *answer_slower(const char *solution, int number) {
    static const int teams[] = {0, 3, 16, 64}; // 0 leaves the team as the grader sets it.
    int team = teams[number % COUNT_OF(teams)];
    return text_format(slower_format, solution, team, team);
}
