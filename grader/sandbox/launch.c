// The engine's child process. It stays outside the sandbox and stands in for the program: signals
// sent to it reach the program, it exits as the program did, and its death is the program's too.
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
#include "grader/sandbox/plan.h"
#include "grader/sandbox/protocol.h"
#include "grader/sandbox/sandbox.h"

// Numbers that belong to no account. The low ones, which systemd also uses for passing accounts,
// are for containers that have only 65,536.
static const struct {
    uid_t first, count;
} spare_uids[] = {{0x71000000, 0x0e000000}, {61184, 4336}};

static int link_to_warden;

_Noreturn static void fail(const char *why, const char *detail) {
    dprintf(STDERR_FILENO, "the sandbox could not start: %s%s%s\n", why, *detail ? ": " : "",
            detail);
    _exit(LAUNCH_FAILED);
}

static bool give_folder(const char *folder, uid_t uid) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return false;
    bool given = true;
    // A file with a second name is shared with some other folder, and keeps its owner. One may
    // vanish, because several compilers can be at work here.
    for (const FTSENT *entry; given && (entry = fts_read(walk)) != NULL;)
        if (entry->fts_info == FTS_D ||
            (entry->fts_info == FTS_F && entry->fts_statp->st_nlink == 1))
            given = lchown(entry->fts_path, uid, uid) == 0 || errno == ENOENT;
    fts_close(walk);
    return given;
}

// The new account must be able to pass through the engine's scratch folder, though not list it.
static void open_way_to(const char *folder) {
    char *copy = text_copy(folder);
    const char *above = dirname(copy);
    struct stat status;
    if (text_starts_with(file_name(above), "workbook-") && stat(above, &status) == 0)
        chmod(above, status.st_mode | S_IXGRP | S_IXOTH);
    chmod(folder, 0700);
    free(copy);
}

// Each folder gets an account of its own, so that gradings side by side share no limit.
static uid_t choose_account(const char *folder) {
    if (geteuid() != 0)
        return 0;
    open_way_to(folder);
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(spare_uids) && stat(folder, &status) == 0; i++) {
        uid_t uid = spare_uids[i].first + status.st_ino % spare_uids[i].count;
        if (give_folder(folder, uid))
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

_Noreturn static void become_warden(const Sandbox *sandbox, const Launch *launch, uid_t uid,
                                    int socket_end) {
    // The engine kills our whole group. A bare warden must outlive that to clear up.
    if (sandbox->isolation != ISOLATION_BUBBLEWRAP)
        setsid();
    int link = fcntl(socket_end, F_DUPFD, LAUNCH_LAST_DESCRIPTOR + 1);
    StringList command = plan_command(sandbox, launch, uid, link);
    StringList environment = {0};
    strings_add(&environment, "HOME=%s", launch->folder);
    strings_split(&environment,
                  "CCACHE_DISABLE=1 CUDA_CACHE_DISABLE=1"); // That home does not last.
    for (size_t i = 0; i < launch->environment->count; i++)
        strings_add(&environment, "%s", launch->environment->items[i]);
    execvpe(command.items[0], command.items, environment.items);
    fail(command.items[0], strerror(errno));
}

static void pass_on(int signal_number) {
    unsigned char byte = signal_number;
    send(link_to_warden, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void pass_on_signals(void) {
    const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    struct sigaction action = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, NULL);
}

_Noreturn static void exit_as(const Ending *ending) {
    if (ending->kind == ENDED_UNBORN)
        fail(ending->why, "");
    if (ending->kind != ENDED_ITSELF) {
        dprintf(STDERR_FILENO, "\nstopped by the sandbox: it used %s\n", ending->why);
        _exit(128 + (ending->kind == ENDED_DISK ? SIGXFSZ : SIGKILL));
    }
    if (WIFSIGNALED(ending->status))
        _exit(128 + WTERMSIG(ending->status));
    // A program may not pass its own failure off as the machine's.
    _exit(WEXITSTATUS(ending->status) == LAUNCH_FAILED ? 1 : WEXITSTATUS(ending->status));
}

void sandbox_launch(const Launch *launch, void *sandbox) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_other_descriptors();
    uid_t uid = choose_account(launch->folder);
    int ends[2];
    pid_t warden = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (warden < 0)
        fail("starting a process", strerror(errno));
    if (warden == 0)
        become_warden(sandbox, launch, uid, ends[1]);
    close(ends[1]);
    link_to_warden = ends[0];
    pass_on_signals();
    Ending ending;
    bool told = TEMP_FAILURE_RETRY(recv(ends[0], &ending, sizeof ending, 0)) == sizeof ending;
    TEMP_FAILURE_RETRY(waitpid(warden, NULL, 0));
    if (!told)
        _exit(LAUNCH_FAILED); // bubblewrap has said why.
    exit_as(&ending);
}
