// The engine's child process. It stays outside the sandbox as a proxy for the program: it forwards
// signals to the program and exits with the program's code. Killing it kills the program too.
#include "grader/sandbox/launch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/sandbox/command_line.h"
#include "grader/sandbox/protocol.h"

// User ids that belong to no account. The low range, which systemd also uses for temporary
// accounts, is for containers that have only 65,536.
static const struct {
    uid_t first, count;
} spare_uids[] = {{0x71000000, 0x0e000000}, {61184, 4336}};

static int supervisor_socket;

_Noreturn static void fail(const char *why, const char *detail) {
    dprintf(STDERR_FILENO, "the sandbox could not start: %s%s%s\n", why, *detail ? ": " : "",
            detail);
    _exit(LAUNCH_FAILED);
}

static bool change_owner(const char *folder, uid_t uid) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return false;
    bool given = true;
    // A file with another hard link is shared with some other folder, and keeps its owner. A file
    // may disappear during the walk, because several compilers can be running here.
    for (const FTSENT *entry; given && (entry = fts_read(walk)) != NULL;)
        if (entry->fts_info == FTS_D ||
            (entry->fts_info == FTS_F && entry->fts_statp->st_nlink == 1))
            given = lchown(entry->fts_path, uid, uid) == 0 || errno == ENOENT;
    fts_close(walk);
    return given;
}

// The new account must be able to pass through the engine's scratch folder, though not list it.
static void allow_entry_to(const char *folder) {
    char *copy = text_copy(folder);
    const char *above = dirname(copy);
    struct stat status;
    if (text_starts_with(file_name(above), "workbook-") && stat(above, &status) == 0)
        chmod(above, status.st_mode | S_IXGRP | S_IXOTH);
    chmod(folder, 0700);
    free(copy);
}

// Each folder gets an account of its own, so that concurrent gradings share no limit.
static uid_t choose_account(const char *folder) {
    if (geteuid() != 0)
        return 0;
    allow_entry_to(folder);
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(spare_uids) && stat(folder, &status) == 0; i++) {
        uid_t uid = spare_uids[i].first + status.st_ino % spare_uids[i].count;
        if (change_owner(folder, uid))
            return uid;
    }
    fail("giving the folder to an unprivileged account", strerror(errno));
}

static void close_other_descriptors(void) {
    DIR *open_files = opendir("/proc/self/fd");
    if (open_files == NULL)
        fail("/proc", strerror(errno));
    for (const struct dirent *entry; (entry = readdir(open_files)) != NULL;) {
        int fd = strtol(entry->d_name, NULL, 10);
        if (fd > LAUNCH_LAST_DESCRIPTOR && fd != dirfd(open_files))
            close(fd);
    }
    closedir(open_files);
}

_Noreturn static void become_supervisor(const Sandbox *sandbox, const Launch *launch, uid_t uid,
                                        int socket_end) {
    // The engine kills our whole process group. Outside bubblewrap, the supervisor must survive
    // that, so that it can kill the program.
    if (sandbox->isolation != ISOLATION_BUBBLEWRAP)
        setsid();
    int link = fcntl(socket_end, F_DUPFD, LAUNCH_LAST_DESCRIPTOR + 1);
    StringList command = sandbox_command_line(sandbox, launch, uid, link);
    StringList environment = {0};
    strings_add(&environment, "HOME=%s", launch->folder);
    strings_split(&environment,
                  "CCACHE_DISABLE=1 CUDA_CACHE_DISABLE=1"); // HOME is temporary.
    for (size_t i = 0; i < launch->environment->count; i++)
        strings_add(&environment, "%s", launch->environment->items[i]);
    execvpe(command.items[0], command.items, environment.items);
    fail(command.items[0], strerror(errno));
}

static void forward_signal(int signal_number) {
    unsigned char byte = signal_number;
    send(supervisor_socket, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void forward_signals(void) {
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    struct sigaction action = {.sa_handler = forward_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

_Noreturn static void exit_as(const ExitReport *exit_report) {
    if (exit_report->kind == EXIT_KIND_NOT_STARTED)
        fail(exit_report->why, "");
    if (exit_report->kind != EXIT_KIND_NORMAL) {
        dprintf(STDERR_FILENO, "\nstopped by the sandbox: it used %s\n", exit_report->why);
        _exit(128 + (exit_report->kind == EXIT_KIND_DISK_LIMIT ? SIGXFSZ : SIGKILL));
    }
    if (WIFSIGNALED(exit_report->status))
        _exit(128 + WTERMSIG(exit_report->status));
    // LAUNCH_FAILED means a failure of the machine, so the program is not allowed to return it.
    _exit(WEXITSTATUS(exit_report->status) == LAUNCH_FAILED ? 1 : WEXITSTATUS(exit_report->status));
}

void sandbox_launch(const Launch *launch, void *sandbox) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_other_descriptors();
    uid_t uid = choose_account(launch->folder);
    int ends[2];
    pid_t supervisor =
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (supervisor < 0)
        fail("starting a process", strerror(errno));
    if (supervisor == 0)
        become_supervisor(sandbox, launch, uid, ends[1]);
    close(ends[1]);
    supervisor_socket = ends[0];
    forward_signals();
    ExitReport exit_report;
    bool reported = TEMP_FAILURE_RETRY(recv(ends[0], &exit_report, sizeof exit_report, 0)) ==
                    sizeof exit_report;
    TEMP_FAILURE_RETRY(waitpid(supervisor, NULL, 0));
    if (!reported)
        _exit(LAUNCH_FAILED); // bubblewrap has said why.
    exit_as(&exit_report);
}
