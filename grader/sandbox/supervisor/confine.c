#include "grader/sandbox/supervisor/confine.h"

#include <errno.h>
#include <grp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "grader/sandbox/supervisor/filter.h"
#include "grader/sandbox/supervisor/landlock.h"

enum { OPEN_FILES = 256, SPARE_TASKS = 16 };

bool confine_drop_root(uid_t uid) {
    return setgroups(0, NULL) == 0 && setresgid(uid, uid, uid) == 0 &&
           setresuid(uid, uid, uid) == 0;
}

static bool lower_limit(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

// The kernel enforces these between two measurements (meter.h). They are a little above the
// measured limits, so that the supervisor notices first and can say which limit was exceeded.
// RLIMIT_FSIZE also covers files in memory, so it is the sum of two limits.
static bool lower_limits(const SupervisorOptions *options) {
    struct sysinfo machine = {0};
    long others = options->shared_account && sysinfo(&machine) == 0 ? machine.procs : 0;
    return lower_limit(RLIMIT_NPROC, others + options->tasks + SPARE_TASKS) &&
           lower_limit(RLIMIT_FSIZE, (rlim_t)(options->disk_mib + options->memory_mib) << 20) &&
           lower_limit(RLIMIT_NOFILE, OPEN_FILES) && lower_limit(RLIMIT_CORE, 0);
}

// If the machine runs out of memory all the same, the kernel should end this and not the grader.
static void raise_oom_score(void) {
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score != NULL) {
        fputs("1000", score);
        fclose(score);
    }
}

// Returns the step that failed.
static const char *try_exec(const SupervisorOptions *options) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_DUMPABLE, 1); // Or this process could not write to its own files in /proc.
    raise_oom_score();
    if (chdir(options->folder) != 0)
        return options->folder;
    if (setpgid(0, 0) != 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || !lower_limits(options) ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return "setting limits";
    if (options->landlock && !landlock_apply(options))
        return "Landlock";
    if (!filter_apply(options->builds) && !options->best_effort)
        return "seccomp";
    execvp(options->command[0], options->command);
    return options->command[0];
}

void confine_and_exec(const SupervisorOptions *options, ExitReport *exit_report) {
    const char *step = try_exec(options);
    exit_report->kind = EXIT_KIND_NOT_STARTED;
    snprintf(exit_report->why, sizeof exit_report->why, "%s: %s", step, strerror(errno));
}
