// build/lib/simulator, the process that holds the simulated device. See protocol/launching.h.
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "common/evidence/evidence.h"
#include "common/sim/device/server/graded_case.h"
#include "common/sim/device/server/session.h"
#include "common/sim/protocol/launching.h"

_Static_assert((int)INHERITED_SOCKET == SERVER_DESCRIPTOR, "the grader and the client must agree");

enum { CLIENT_CHECK_MICROSECONDS = 100000 };

static int client_socket;

static _Noreturn void fail(const char *what) {
    fprintf(stderr, "simulator: %s: %s\n", what, strerror(errno));
    exit(EXIT_NO_SIMULATOR);
}

static ByteView map_program(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    void *start = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED)
        fail("cannot read the program");
    close(file);
    return (ByteView){start, status.st_size};
}

static void exit_if_client_has_gone(int signal_number) {
    (void)signal_number;
    int saved_errno = errno;
    if (poll(&(struct pollfd){.fd = client_socket}, 1, 0) > 0)
        _exit(0);
    errno = saved_errno;
}

// The timer runs only while the server computes, so a long kernel cannot outlive its program.
static void watch_client(void) {
    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_handler = exit_if_client_has_gone, .sa_flags = SA_RESTART},
              NULL);
    sigset_t timer_signal;
    sigemptyset(&timer_signal);
    sigaddset(&timer_signal, SIGVTALRM);
    sigprocmask(SIG_UNBLOCK, &timer_signal, NULL);
    struct timeval period = {.tv_usec = CLIENT_CHECK_MICROSECONDS};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

static void serve_program(Session *session) {
    watch_client();
    while (session_serve_turn(session))
        continue;
}

static ServerOrder receive_order(void) {
    ServerOrder order;
    if (TEMP_FAILURE_RETRY(recv(CONTROL_DESCRIPTOR, &order, sizeof order, 0)) != sizeof order)
        exit(0); // The grader has gone.
    return order;
}

static void serve_until_next_order(Session *session) {
    struct pollfd waits[] = {{CONTROL_DESCRIPTOR, POLLIN, 0}, {client_socket, POLLIN, 0}};
    while (TEMP_FAILURE_RETRY(poll(waits, 2, -1)) > 0 && waits[0].revents == 0) {
        if (!session_serve_turn(session)) {
            shutdown(client_socket, SHUT_RDWR);
            return;
        }
    }
}

static _Noreturn void serve_grader(Session *session) {
    Simulator *sim = session_simulator(session);
    for (;;) {
        ServerOrder order = receive_order();
        graded_case_begin(sim, &order);
        serve_until_next_order(session);
        ServerReply reply = {.outcome = graded_case_end(sim, receive_order().kind)};
        reply.injected = graded_case_injected(sim->graded);
        send(CONTROL_DESCRIPTOR, &reply, sizeof reply, MSG_NOSIGNAL);
    }
}

int main(int count, char **arguments) {
    if (count != 3 && count != 4) {
        fputs("This is the simulator's server. The grader, or a program from simcc, starts it.\n",
              stderr);
        return 2;
    }
    prctl(PR_SET_NAME, "simulator");
    bool is_graded = count == 4;
    // This keeps other processes of the account from our memory and descriptors. The sandbox
    // refuses the call, and does the same by other means.
    if (is_graded)
        prctl(PR_SET_DUMPABLE, 0);
    client_socket = atoi(arguments[1]);
    evidence_set_program(arguments[2]);
    Channel channel;
    SessionOptions options = {.settings = settings_read(),
                              .program = map_program(arguments[2]),
                              .most_files = is_graded ? (size_t)atoi(arguments[3]) : SIZE_MAX,
                              .case_file = is_graded ? SHARED_DESCRIPTOR : -1};
    Session *session = session_new(&channel, &options);
    if (!channel_open_server(&channel, client_socket))
        fail("cannot share memory with the program");
    if (!is_graded) {
        serve_program(session);
        return 0;
    }
    // The addr2line that we run could be reached through /proc, so it must inherit none of these.
    for (int descriptor = CONTROL_DESCRIPTOR; descriptor <= SERVER_DESCRIPTOR; descriptor++)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    channel.interrupt = CONTROL_DESCRIPTOR;
    serve_grader(session);
}
