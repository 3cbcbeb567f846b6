#include "grader/check/team.h"

#include <stdio.h>

enum { BAR_WIDTH = 40, MOST_BARS = 8 };

static void show_bar(Run *run, const char *label, double share) {
    static const char full[BAR_WIDTH + 1] = "########################################";
    case_show(run, "  %-9s %3.0f%% %.*s", label, 100 * share, (int)(share * BAR_WIDTH + 0.5), full);
}

static void show_bars(Run *run) {
    double work = case_count(run, "work");
    int threads = case_count(run, "teams") > 0 ? (int)case_count(run, "largest team") : 0;
    if (work <= 0)
        return;
    case_show(run, "Who did the work in %s:", case_name(run));
    show_bar(run, "serial", case_count(run, "serial work") / work);
    for (int i = 0; i < threads && i < MOST_BARS; i++) {
        char name[32], label[32];
        snprintf(name, sizeof name, "work.%d", i);
        snprintf(label, sizeof label, "thread %d", i);
        show_bar(run, label, case_count(run, name) / work);
    }
}

bool team_does_the_work(Run *run) {
    double serial = case_count(run, "serial work"), work = case_count(run, "work");
    show_bars(run);
    if (case_count(run, "teams") == 0) {
        case_fail(run, CRITERION_TECHNIQUE, "no-team", "%s ran on one thread: no team was made",
                  case_name(run));
        case_advise(run,
                    "Only `#pragma omp parallel` makes a team. `omp for` without it shares the "
                    "loop out among\none thread, and a pragma that lacks `omp` is ignored.");
    } else if (serial > work / 4) {
        case_fail(run, CRITERION_TECHNIQUE, "serial-work",
                  "%.0f%% of the work of %s is outside any team", 100 * serial / work,
                  case_name(run));
        case_advise(run, "That alone holds the speed-up below %.1f, however many cores there are.",
                    work / serial);
    } else {
        return true;
    }
    case_blame(run, "serial work");
    if (case_count(run, "teams") == 0 || serial > work * 3 / 4)
        case_no_progress(run);
    return false;
}

bool team_reads_once(Run *run, const char *array, long items) {
    char name[64];
    snprintf(name, sizeof name, "%s.reads", array);
    double times = case_count(run, name) / (double)items;
    if (times <= 1.5)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "repeated-work",
              "%s reads %s %.1f times more than it needs to", case_name(run), array, times);
    case_blame(run, name);
    case_advise(run,
                "Is every thread doing all the work? `parallel` alone makes each thread run the "
                "whole block.\nIt is `for` that deals the iterations out.");
    return false;
}

bool team_runs_freely(Run *run, long items) {
    double locked = case_count(run, "locked work"), team = case_count(run, "team work");
    double entries = case_count(run, "lock entries"), atomics = case_count(run, "atomics");
    if (entries + atomics > (double)items / 16) {
        case_fail(run, CRITERION_TECHNIQUE, "too-much-synchronisation",
                  "%s makes %.0f %s for %ld items", case_name(run),
                  entries > atomics ? entries : atomics,
                  entries > atomics ? "entries to a lock" : "atomic updates", items);
        case_blame(run, entries > atomics ? "lock entries" : "atomics");
        case_advise(run,
                    "That is safe, but the threads queue there, which is often slower than one "
                    "thread alone.\nLet each thread keep a result of its own, and combine those "
                    "once at the end.");
        return false;
    }
    if (locked > team / 10) {
        case_fail(run, CRITERION_TECHNIQUE, "work-in-lock",
                  "%.0f%% of the work of %s is inside a lock", 100 * locked / team, case_name(run));
        case_blame(run, "locked work");
        case_advise(run,
                    "One thread at a time may be there, so that part is serial again. Do the work "
                    "outside,\nand lock only the step that combines the results.");
        return false;
    }
    return true;
}

bool team_is_balanced(Run *run, double allowed) {
    double busiest = case_count(run, "busiest work"), team = case_count(run, "team work");
    double threads = case_count(run, "largest team");
    if (busiest <= allowed * team / threads)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "imbalance",
              "one thread of %.0f did %.0f%% of the work of %s", threads, 100 * busiest / team,
              case_name(run));
    case_advise(run,
                "A team is done when its busiest thread is, so this one gains at most %.1f "
                "times.\nThe target is a share of no more than %.0f%%. Look at the schedule and "
                "its chunk size.",
                team / busiest, 100 * allowed / threads);
    return false;
}
