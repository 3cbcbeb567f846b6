#include "tests/sim/graded_run.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/run/device_server.h"

static const Limits limits = {.cpu_seconds = 60,
                              .idle_seconds = 10,
                              .wall_seconds = 300,
                              .memory_bytes = 2e9,
                              .printed_bytes = 1 << 20};

ProgramRun graded_run(const char *name, const char *argument, const Call *call, Reply *reply) {
    return graded_run_with(name, argument, call, reply, "", 0);
}

ProgramRun graded_run_with(const char *name, const char *argument, const Call *call, Reply *reply,
                           const void *arrays, size_t bytes) {
    char *target = text_format("build/sim-programs/%s-graded", name);
    program_make(target);
    StringList command = {0}, environment = {0};
    strings_add(&command, "%s", target);
    strings_add(&command, "%s", argument);
    strings_add(&environment, "PATH=%s", getenv("PATH"));
    strings_add(&environment, "WORKBOOK_EVIDENCE=%d", EVIDENCE_DESCRIPTOR);
    char *scratch = folder_make_scratch();
    DeviceServer server = {0};
    Launch launch = {.command = &command, .environment = &environment, .folder = "."};
    launch.peer_socket =
        device_server_start(&server, &(Platform){.root = ".", .scratch = scratch},
                            &(Build){.server = "simulator"}, command.items[0], 1, &environment);
    cr_assert_eq(ftruncate(server.process.shared, 64 << 10), 0);
    cr_assert_eq(pwrite(server.process.shared, arrays, bytes, 0), (ssize_t)bytes);
    device_server_begin(&server, call, (FailurePlan){0});
    Process process;
    process_start(&process, &launch, NULL, NULL);
    close(launch.peer_socket);
    process.helper = &server.process;
    ProcessStatus status = process_wait(&process, &limits, NULL, 0);
    cr_assert_leq(status, PROCESS_SIGNALLED, "%s reached a limit", argument);
    cr_assert(device_server_end(&server, ORDER_END, &limits, reply != NULL ? reply : &(Reply){0}),
              "the server failed in %s", argument);
    ProgramRun run = {.status = process.code,
                      .output = text_copy(text_chars(&process.streams[STREAM_OUTPUT])),
                      .errors = text_copy(text_chars(&server.process.streams[STREAM_EVIDENCE]))};
    process_free(&process);
    device_server_stop(&server);
    folder_remove(scratch);
    strings_free(&environment);
    strings_free(&command);
    free(scratch);
    free(target);
    return run;
}
