#include "grader/engine/run/device_server.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"

enum { START_LIMIT_MS = 10000 };

static void copy_into(const char *folder, const char *name, const char *from, mode_t mode) {
    char *to = text_format("%s/%s", folder, name);
    if (file_copy(from, to))
        chmod(to, mode);
    free(to);
}

// If this fails, so will the launch, which says why.
static void fill_folder(DeviceServer *server, const Platform *platform, const Build *build,
                        const char *program) {
    server->folder = text_format("%s/server-XXXXXX", platform->scratch);
    if (mkdtemp(server->folder) == NULL)
        return;
    char *original = text_format("%s/build/lib/%s", platform->root, build->server);
    copy_into(server->folder, build->server, original, 0555);
    copy_into(server->folder, "program", program, 0444);
    free(original);
}

int device_server_start(DeviceServer *server, const Platform *platform, const Build *build,
                        const char *program, int source_files, const StringList *environment) {
    int ends[2];
    process_make_sockets(ends, SOCK_SEQPACKET);
    fill_folder(server, platform, build, program);
    StringList command = {0};
    strings_add(&command, "./%s", build->server);
    strings_add(&command, "%d", SERVER_DESCRIPTOR);
    strings_add(&command, "program");
    strings_add(&command, "%d", source_files);
    Launch launch = {.command = &command,
                     .environment = environment,
                     .folder = server->folder,
                     .peer_socket = ends[0]};
    process_start(&server->process, &launch, platform->launcher, platform->context);
    close(ends[0]);
    // With no sandbox, the program must not start before the server has made itself non-dumpable.
    // The server's first message comes after that.
    if (platform->launcher == NULL)
        poll(&(struct pollfd){.fd = ends[1], .events = POLLIN}, 1, START_LIMIT_MS);
    strings_free(&command);
    return ends[1];
}

void device_server_begin(DeviceServer *server, const Call *call, FailurePlan failure) {
    ServerOrder order = {.kind = call != NULL ? ORDER_BEGIN_CASE : ORDER_BEGIN_PROGRAM,
                         .failure = failure};
    server->injected = (InjectedFailure){0};
    if (call != NULL)
        order.call = *call;
    process_send(&server->process, &order, sizeof order);
}

bool device_server_end(DeviceServer *server, OrderKind order, const Limits *limits, Reply *reply) {
    process_send(&server->process, &(ServerOrder){.kind = order}, sizeof(ServerOrder));
    ServerReply received = {0};
    server->status = process_wait(&server->process, limits, &received, sizeof received);
    *reply = received.outcome;
    server->injected = received.injected;
    server->failed = server->status == PROCESS_EXITED || server->status == PROCESS_SIGNALLED ||
                     server->status == PROCESS_IDLE_LIMIT;
    return server->status == PROCESS_REPLIED;
}

void device_server_stop(DeviceServer *server) {
    process_free(&server->process);
    if (server->folder != NULL)
        folder_remove(server->folder);
    free(server->folder);
    *server = (DeviceServer){0};
}
