// A program from simcc and the server that it starts: forks, signals, and what is left afterwards.
#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/sim/protocol/launching.h"
#include "tests/sim/program.h"

TestSuite(server_process, .timeout = 600);

static void expect_output(const char *name, const char *output, const char *errors) {
    ProgramRun run = program_run("processes", name, NULL);
    cr_expect_str_eq(run.output, output, "%s printed: %s", name, run.output);
    cr_expect(errors[0] != '\0' ? strstr(run.errors, errors) != NULL : run.errors[0] == '\0',
              "%s: %s", name, run.errors);
    cr_expect_eq(run.status, 0);
    program_run_free(&run);
}

// The case prints the ids of its monitor and its server, then `output`. They hold the program's
// standard output, so program_run returns only when they have closed it.
static void expect_end(const char *name, int status, const char *output, const char *errors) {
    prctl(PR_SET_CHILD_SUBREAPER, 1); // So that this test can reap an orphaned monitor.
    ProgramRun run = program_run("processes", name, NULL);
    char *rest;
    pid_t monitor = strtol(run.output, &rest, 10), server = strtol(rest, &rest, 10);
    cr_assert(monitor > 0 && server > 0, "%s printed: %s", name, run.output);
    cr_expect_str_eq(rest + 1, output, "%s printed: %s", name, run.output);
    cr_expect_not_null(strstr(run.errors, errors), "%s: %s", name, run.errors);
    cr_expect_eq(run.status, status, "%s ended with %d", name, run.status);
    waitpid(monitor, NULL, __WALL);
    // qemu-user has no subreapers, so there init reaps the monitor, in its own time.
    for (int tries = 0; tries < 300 && kill(monitor, 0) == 0; tries++)
        usleep(100 * 1000);
    cr_expect(kill(monitor, 0) != 0 && kill(server, 0) != 0, "%s left a process", name);
    program_run_free(&run);
}

Test(server_process, a_child_has_its_own_device_unless_its_parent_has_used_cuda) {
    expect_output("fork_before_use", "21\n1 child\n22\n", "");
    expect_output("fork_after_use", "21\ncudaErrorInitializationError\n1 child\n23\n",
                  "its parent used it before fork()");
}

Test(server_process, results_and_large_copies_arrive_whole) {
    expect_output("results_in_managed_memory", "1 512 cudaSuccess\n", "");
    expect_output("large_copies", "same\n", "");
}

Test(server_process, the_server_ends_with_its_program) {
    expect_end("name_processes", 0, "", "");
    expect_end("die_in_kernel", 128 + SIGKILL, "", "");
    expect_end("stop_and_die", 128 + SIGKILL, "21\n", "");
}

Test(server_process, a_pause_or_an_interrupt_loses_nothing) {
    expect_end("stop_and_continue", 0, "21\n23\n", "");
    expect_end("interrupt_server", 0, "21\n", "");
}

Test(server_process, a_program_says_how_it_lost_its_server) {
    expect_end("kill_server", EXIT_NO_SIMULATOR, "", "was ended by a signal: Killed");
    expect_end("stop_server", EXIT_NO_SIMULATOR, "", "was stopped by a signal");
    expect_end("close_descriptors", EXIT_NO_SIMULATOR, "", "closed the descriptor");
}
