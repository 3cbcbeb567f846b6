// The supervisor starts one program confined, meters it, and sees that nothing of it is left.
// Under bubblewrap it is process 1 of the sandbox; otherwise it runs outside the sandbox.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "grader/sandbox/supervisor/confine.h"
#include "grader/sandbox/supervisor/meter.h"

enum { METER_EVERY_MS = 25 };

typedef struct {
    SupervisorOptions options;

    int child_events; // Readable when a child has ended.
    pid_t program;    // Also the number of its process group.
    long metered_ms;
    ExitReport exit_report;
} Supervisor;

static bool fail(Supervisor *supervisor, const char *step) {
    supervisor->exit_report.kind = EXIT_KIND_NOT_STARTED;
    snprintf(supervisor->exit_report.why, sizeof supervisor->exit_report.why, "%s: %s", step,
             strerror(errno));
    return false;
}

static bool prepare(Supervisor *supervisor) {
    if (supervisor->options.uid != 0 && !confine_drop_root(supervisor->options.uid))
        return fail(supervisor, "changing to an unprivileged account");
    // The program shares our account, but may not look into this process or use its socket.
    prctl(PR_SET_DUMPABLE, 0);
    fcntl(supervisor->options.link, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    umask(022);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    supervisor->child_events = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    // Only the closing of the socket ends the supervisor, so that it always clears up.
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return supervisor->child_events >= 0 || fail(supervisor, "signalfd");
}

// The pipe closes when exec succeeds, so only our own code can ever report a failure to start.
static bool start(Supervisor *supervisor) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || (supervisor->program = fork()) < 0)
        return fail(supervisor, "starting a process");
    if (supervisor->program == 0) {
        confine_and_exec(&supervisor->options, &supervisor->exit_report);
        _exit(write(ends[1], &supervisor->exit_report, sizeof supervisor->exit_report) < 0 ? 126
                                                                                           : 127);
    }
    close(ends[1]);
    bool started = read(ends[0], &supervisor->exit_report, sizeof supervisor->exit_report) == 0;
    close(ends[0]);
    return started;
}

static bool report_limit(Supervisor *supervisor, ExitKind kind, long limit, const char *of_what) {
    supervisor->exit_report.kind = kind;
    snprintf(supervisor->exit_report.why, sizeof supervisor->exit_report.why, "more than %ld %s",
             limit, of_what);
    return true;
}

static bool is_over_a_limit(Supervisor *supervisor) {
    const SupervisorOptions *options = &supervisor->options;
    GroupUsage usage = meter_group(supervisor->program);
    if (usage.tasks > options->tasks)
        return report_limit(supervisor, EXIT_KIND_TASKS_LIMIT, options->tasks,
                            "processes and threads");
    if (usage.memory_kib > options->memory_mib * 1024)
        return report_limit(supervisor, EXIT_KIND_MEMORY_LIMIT, options->memory_mib,
                            "MiB of memory");
    return meter_folder_kib(options->folder) > options->disk_mib * 1024 &&
           report_limit(supervisor, EXIT_KIND_DISK_LIMIT, options->disk_mib, "MiB of files");
}

static bool is_time_to_meter(Supervisor *supervisor) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (now_ms - supervisor->metered_ms < METER_EVERY_MS)
        return false;
    supervisor->metered_ms = now_ms;
    return true;
}

// The program is not reaped yet, so its id cannot be reused for another process group. Its
// orphans are not reaped either, so they still count against its limit.
static bool has_ended(const Supervisor *supervisor) {
    struct signalfd_siginfo event;
    while (read(supervisor->child_events, &event, sizeof event) > 0)
        continue;
    siginfo_t child = {0};
    return waitid(P_PID, supervisor->program, &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           child.si_pid != 0;
}

// False when the grader has gone.
static bool forward_signal(const Supervisor *supervisor) {
    unsigned char signal_number;
    if (read(supervisor->options.link, &signal_number, 1) != 1)
        return false;
    kill(supervisor->program, signal_number);
    return true;
}

static void wait_for_end(Supervisor *supervisor) {
    struct pollfd sources[] = {{.fd = supervisor->options.link, .events = POLLIN},
                               {.fd = supervisor->child_events, .events = POLLIN}};
    while (!has_ended(supervisor)) {
        poll(sources, 2, METER_EVERY_MS);
        if (sources[0].revents != 0 && !forward_signal(supervisor))
            return;
        if (is_time_to_meter(supervisor) && is_over_a_limit(supervisor))
            return;
    }
    is_over_a_limit(supervisor); // A quick program gets the same verdict as a slow one.
}

static void kill_and_reap_all(Supervisor *supervisor) {
    kill(-supervisor->program, SIGKILL);
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, __WALL)) > 0;)
        if (ended == supervisor->program)
            supervisor->exit_report.status = status;
}

int main(int count, char **arguments) {
    static Supervisor supervisor;
    if (!supervisor_options_read(count, arguments, &supervisor.options)) {
        fprintf(stderr, "The supervisor is part of the sandbox. `grader` starts it.\n");
        return 2;
    }
    if (prepare(&supervisor) && start(&supervisor))
        wait_for_end(&supervisor);
    if (supervisor.program > 0)
        kill_and_reap_all(&supervisor);

    return send(supervisor.options.link, &supervisor.exit_report, sizeof supervisor.exit_report,
                MSG_NOSIGNAL) < 0;
}
