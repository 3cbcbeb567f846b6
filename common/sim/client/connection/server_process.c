#include "common/sim/client/connection/server_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/sim/protocol/launching.h"

// From server_image.S, which only simcc asks the linker for.
extern const char sim_server_image[] __attribute__((weak));
extern const char sim_server_image_end[] __attribute__((weak));

// Our descriptors start here, out of the way of numbers that a program or a shell may count on.
enum { FIRST_DESCRIPTOR = 100 };
enum { STOPPED_LIMIT_MS = 5000, STOPPED_POLL_MS = 100 };

typedef struct {
    int client_end, server_end;
    int image, program;
    char socket_argument[16], program_argument[32];
} ServerLaunch;

bool server_process_is_linked(void) {
    return sim_server_image != NULL;
}

// Like fork, but the parent gets `exit_signal` when the child ends. With 0, a plain wait() ignores
// the child. The child may use only functions that are safe in a signal handler.
static pid_t clone_process(int exit_signal) {
    return syscall(SYS_clone, (long)exit_signal, 0L, 0L, 0L, 0L);
}

static int move_up(int descriptor) {
    int moved = descriptor < 0 ? -1 : fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

static _Noreturn void become_server(ServerLaunch *launch) {
    fcntl(launch->server_end, F_SETFD, 0);
    fcntl(launch->program, F_SETFD, 0);
    fcntl(launch->image, F_SETFD, 0); // An emulator opens the image again, after exec.
    char *arguments[] = {"simulator", launch->socket_argument, launch->program_argument, NULL};
    fexecve(launch->image, arguments, environ);
    _exit(EXIT_NO_SIMULATOR);
}

// Ctrl-Z stops the monitor too, so this counts only time in which the server alone is stopped.
static int monitor_server(pid_t server) {
    int status = 0, stopped_ms = -1;
    while (stopped_ms < STOPPED_LIMIT_MS) {
        pid_t changed =
            waitpid(server, &status, WUNTRACED | WCONTINUED | (stopped_ms >= 0 ? WNOHANG : 0));
        if (changed == 0) {
            usleep(STOPPED_POLL_MS * 1000);
            stopped_ms += STOPPED_POLL_MS;
        } else if (WIFSTOPPED(status) || WIFCONTINUED(status)) {
            stopped_ms = WIFSTOPPED(status) ? 0 : -1;
        } else {
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    return SERVER_STAYED_STOPPED;
}

// A program may catch Ctrl-C and go on making calls, so only job control's signals get through.
static _Noreturn void become_monitor(ServerLaunch *launch) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGTSTP);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGTSTP, SIG_DFL);
    close(launch->client_end);
    pid_t server = clone_process(SIGCHLD);
    if (server == 0)
        become_server(launch);
    close(launch->server_end);
    _exit(server > 0 ? monitor_server(server) : EXIT_NO_SIMULATOR);
}

static bool prepare(ServerLaunch *launch) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    launch->client_end = move_up(ends[0]);
    launch->server_end = move_up(ends[1]);
    launch->program = move_up(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
    launch->image = move_up(memfd_create("simulator", MFD_CLOEXEC));
    sprintf(launch->socket_argument, "%d", launch->server_end);
    sprintf(launch->program_argument, "/proc/self/fd/%d", launch->program);
    ssize_t bytes = sim_server_image_end - sim_server_image;
    return launch->program >= 0 && launch->image >= 0 &&
           write(launch->image, sim_server_image, bytes) == bytes;
}

pid_t server_process_start(int *socket) {
    ServerLaunch launch;
    if (!prepare(&launch))
        return -1;
    pid_t monitor = clone_process(0);
    if (monitor < 0 && errno == EINVAL)
        monitor = clone_process(SIGCHLD); // QEMU's user mode allows no other signal.
    if (monitor == 0)
        become_monitor(&launch);
    if (monitor < 0)
        return -1;
    close(launch.server_end);
    close(launch.image);
    close(launch.program);
    *socket = launch.client_end;
    return monitor;
}

int server_process_wait(pid_t monitor) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(monitor, &status, __WALL));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
