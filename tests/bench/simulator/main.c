// `make bench-sim`: the simulator's speed beside plain C loops and beside Oclgrind.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/base/command.h"
#include "common/base/file.h"
#include "common/base/memory.h"

#define COUNTERS "build/sim-speed.csv"

enum { NOT_INSTALLED = 127 };

typedef struct {
    double kernel_seconds, loop_seconds;
} Timing;

static int run_line(const char *line, Text *output) {
    StringList command = {0};
    strings_split(&command, line);
    int status = command_run(&command, output);
    strings_free(&command);
    return status;
}

static Timing time_workload(const char *name, const char *settings) {
    char *line =
        text_format("env %s SIM_COUNTERS=" COUNTERS " build/sim-programs/speed %s", settings, name);
    Text output = {0};
    int status = run_line(line, &output);
    char *next;
    Timing timing = {.kernel_seconds = strtod(text_chars(&output), &next)};
    timing.loop_seconds = strtod(next, &next);
    if (status != 0 || strcmp(next, "\n") != 0) {
        fprintf(stderr, "%s went wrong:\n%s", line, text_chars(&output));
        exit(1);
    }
    text_free(&output);
    free(line);
    return timing;
}

// From the first launch of the last run. No field of this file is ever quoted.
static double thread_instructions(void) {
    char *text = file_read(COUNTERS, 1 << 20, NULL), *rest = text;
    char *heading = strsep(&rest, "\n"), *name, *value;
    double count = 0;
    while ((name = strsep(&heading, ",")) != NULL && (value = strsep(&rest, ",")) != NULL)
        if (strcmp(name, "thread_instructions") == 0)
            count = strtod(value, NULL);
    free(text);
    return count;
}

static double children_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static int compare_with_oclgrind(double our_seconds) {
    Text output = {0};
    double start = children_seconds();
    int status = run_line(
        "oclgrind-kernel --data-races --num-threads 1 tests/bench/simulator/multiply.sim", &output);
    double seconds = children_seconds() - start;
    if (status == NOT_INSTALLED)
        puts("Oclgrind: skipped, because it is not installed (apt-get install oclgrind).");
    else if (status != 0)
        printf("Oclgrind failed:\n%s", text_chars(&output));
    else
        printf("Oclgrind with --data-races: %.1f s on the multiply, %.0f times our time with "
               "checks (target: 200 or more).\n",
               seconds, seconds / our_seconds);
    text_free(&output);
    return status != 0 && status != NOT_INSTALLED;
}

int main(int count, char **words) {
    static const char *const names[] = {"multiply", "add", "reduce"};
    double checked_seconds[COUNT_OF(names)];
    printf("%-9s %14s %10s %12s %12s %8s %12s\n", "", "M thread-instr", "checked s", "checked M/s",
           "unchecked s", "loops s", "times loops");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double checked = time_workload(names[i], "SIM_CHECKS=1").kernel_seconds;
        Timing plain = time_workload(names[i], "SIM_CHECKS=0");
        double millions = thread_instructions() / 1e6;
        printf("%-9s %14.1f %10.3f %12.0f %12.3f %8.4f %12.1f\n", names[i], millions, checked,
               millions / checked, plain.kernel_seconds, plain.loop_seconds,
               plain.kernel_seconds / plain.loop_seconds);
        checked_seconds[i] = checked;
    }
    puts("Targets: 50 M/s or more checked; the multiply within 8 times the loops unchecked.");
    fflush(stdout);
    bool skips = count > 1 && strcmp(words[1], "0") == 0;
    return skips ? 0 : compare_with_oclgrind(checked_seconds[0]);
}
