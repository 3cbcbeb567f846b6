#include "grader/engine/run/test_process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/run/run_environment.h"
#include "grader/engine/run/stopwatch.h"

TestProcess test_process_of_learner(const Grading *grading, const Build *build) {
    return (TestProcess){.grading = grading,
                         .build = build,
                         .program = grading_program(grading, build),
                         .whole_program = grading->files->driver == NULL};
}

int test_process_threads(const TestProcess *tested, const Case *test) {
    const char *setting = test->environment ? strstr(test->environment, "OMP_NUM_THREADS=") : NULL;
    if (setting != NULL)
        return atoi(strchr(setting, '=') + 1);
    if (tested->one_thread)
        return 1;
    return tested->for_speed && tested->grading->platform.cores < TEAM_SIZE
               ? tested->grading->platform.cores
               : TEAM_SIZE;
}

Limits test_process_limits(const TestProcess *tested) {
    return (Limits){.cpu_seconds = tested->build->cpu_seconds,
                    .idle_seconds = tested->build->idle_seconds,
                    .wall_seconds = 300,
                    .memory_bytes = tested->build->memory_bytes,
                    .printed_bytes = 1 << 20};
}

// Of two settings of one name, the earlier counts.
static StringList make_environment(const TestProcess *tested, const Case *test) {
    StringList environment = platform_environment(".");
    strings_split(&environment, test->environment);
    run_environment_add(&environment, &tested->grading->platform, tested->build,
                        (RunPurpose){.timed = tested->for_speed, .trusted = tested->trusted},
                        tested->grading->files->file_name, test_process_threads(tested, test));
    if (tested->build->has_evidence_file)
        evidence_file_announce(&environment);
    run_environment_drop_repeats(&environment);
    return environment;
}

void test_process_stop(TestProcess *tested) {
    process_free(&tested->process);
    evidence_file_close(&tested->evidence_file);
    device_server_stop(&tested->server);
    if (tested->folder != NULL)
        folder_remove(tested->folder);
    free(tested->folder);
    free(tested->environment);
    tested->folder = tested->environment = NULL;
    tested->started = false;
}

// If this fails, so will the launch, which says why.
static void copy_program(TestProcess *tested) {
    tested->folder = text_format("%s/run-XXXXXX", tested->grading->platform.scratch);
    if (mkdtemp(tested->folder) == NULL)
        return;
    if (tested->build->has_evidence_file &&
        !evidence_file_create(&tested->evidence_file, tested->folder))
        return;
    char *program = text_format("%s/program", tested->folder);
    if (file_copy(tested->program, program))
        chmod(program, 0755);
    free(program);
}

void test_process_start(TestProcess *tested, const Case *test) {
    const char *wanted = test->environment != NULL ? test->environment : "";
    if (tested->process.id != 0 && tested->environment != NULL &&
        strcmp(tested->environment, wanted) == 0)
        return;
    test_process_stop(tested);
    copy_program(tested);
    tested->environment = text_copy(wanted);
    StringList command = {0}, environment = make_environment(tested, test);
    strings_add(&command, "./program");
    Launch launch = {.command = &command,
                     .environment = &environment,
                     .folder = tested->folder,
                     .uses_gpu = tested->build->on_gpu};
    const Platform *platform = &tested->grading->platform;
    if (tested->build->server != NULL)
        launch.peer_socket =
            device_server_start(&tested->server, platform, tested->build, tested->program,
                                tested->whole_program ? 1 : 2, &environment);
    process_start(&tested->process, &launch, platform->launcher, platform->context);
    if (tested->build->server != NULL) {
        close(launch.peer_socket);
        tested->process.helper = &tested->server.process;
    }
    strings_free(&environment);
    strings_free(&command);
}

static bool await_start(TestProcess *tested) {
    if (!tested->started && stopwatch_await_reply(tested) && !tested->reply.set_up_failed) {
        tested->started = true;
        if (tested->for_speed)
            tested->tree = usage_of_tree(tested->process.id);
    }
    return tested->started;
}

// Where there is a server, the program under test never sees the device's arrays.
static int file_of(const TestProcess *tested, const CallArray *slot) {
    return tested->build->server != NULL && slot->place == ON_DEVICE ? tested->server.process.shared
                                                                     : tested->process.shared;
}

// We read and write the shared files but never map them: the other side could cut them short.
static bool send_arrays(const TestProcess *tested, const Run *run) {
    struct stat status;
    int file = tested->process.shared;
    bool sent = fstat(file, &status) == 0 && ((size_t)status.st_size >= run->call.shared_bytes ||
                                              ftruncate(file, (off_t)run->call.shared_bytes) == 0);
    for (int i = 0; i < run->call.array_count && sent; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = call_array_bytes(slot);
        sent = pwrite(file_of(tested, slot), run->arrays[i].items, bytes, (off_t)slot->offset) ==
               (ssize_t)bytes;
    }
    return sent;
}

static void fetch_arrays(TestProcess *tested, Run *run) {
    for (int i = 0; i < run->call.array_count; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = call_array_bytes(slot);
        if (slot->role == ROLE_INPUT && run->call.mode != MODE_CHECKED)
            continue;
        void *into = slot->role == ROLE_INPUT ? memory_new(bytes, 1) : run->arrays[i].items;
        if (pread(file_of(tested, slot), into, bytes, (off_t)slot->offset) != (ssize_t)bytes)
            memset(into, 0xff, bytes);
        if (slot->role == ROLE_INPUT && memcmp(into, run->arrays[i].items, bytes) != 0)
            tested->changed_input = slot;
        if (slot->role == ROLE_INPUT)
            free(into);
    }
}

// Returns whether the server, if there is one, has done its part. Its account of the device counts.
static bool end_on_server(TestProcess *tested, OrderKind order) {
    ProcessStatus status = tested->status;
    if (tested->build->server == NULL)
        return true;
    if (status >= PROCESS_TIME_LIMIT && status != PROCESS_IDLE_LIMIT) {
        process_end(&tested->server.process); // It may be in the middle of an endless kernel.
        return false;
    }
    Limits limits = test_process_limits(tested);
    Reply reply;
    if (!device_server_end(&tested->server, order, &limits, &reply)) {
        process_end(&tested->process);
        tested->status = tested->server.status;
        return false;
    }
    if (reply.device_failed)
        tested->reply = reply;
    return true;
}

static bool exchange_case(TestProcess *tested, Run *run) {
    Stopwatch *watch = stopwatch_start(tested, run); // Before the inputs can be seen.
    tested->reply = (Reply){.set_up_failed = !send_arrays(tested, run), .error = "out of memory"};
    bool answered = !tested->reply.set_up_failed && stopwatch_call(watch, tested, &run->call) &&
                    !tested->reply.set_up_failed;
    answered &= end_on_server(tested, answered ? ORDER_END : ORDER_ABANDON);
    if (answered)
        fetch_arrays(tested, run); // The host's arrays outlive a kernel that died.
    stopwatch_stop(watch, tested);
    return answered && !tested->reply.device_failed;
}

static bool call_driver(TestProcess *tested, Run *run) {
    if (await_start(tested))
        return exchange_case(tested, run);
    end_on_server(tested, ORDER_ABANDON);
    return false;
}

static bool run_whole_program(TestProcess *tested) {
    Limits limits = test_process_limits(tested);
    tested->status = process_wait(&tested->process, &limits, NULL, 0);
    tested->started = true;
    if (tested->status != PROCESS_EXITED) {
        end_on_server(tested, ORDER_ABANDON);
        return false;
    }
    bool succeeded = tested->process.code == 0;
    return end_on_server(tested, succeeded ? ORDER_END : ORDER_END_WITH_FAILURE) && succeeded;
}

// With a server, all that is taken from the program itself is the stack of a crash.
static Evidence read_evidence(const TestProcess *tested) {
    Evidence own = evidence_read(text_chars(&tested->process.streams[STREAM_EVIDENCE]));
    if (tested->build->server == NULL)
        return own;
    Evidence served = evidence_read(text_chars(&tested->server.process.streams[STREAM_EVIDENCE]));
    served.stack = own.stack;
    evidence_free(&own);
    return served;
}

bool test_process_execute(TestProcess *tested, Run *run) {
    if (tested->reply.device_failed || tested->reply.set_up_failed)
        test_process_stop(tested); // A CUDA error of that sort stays with the process.
    test_process_start(tested, run->test);
    for (int i = 0; i < STREAMS; i++) {
        text_free(&tested->process.streams[i]);
        text_free(&tested->server.process.streams[i]);
    }
    tested->reply = (Reply){0};
    tested->changed_input = NULL;
    // The server counts from before the program can see any input.
    if (tested->build->server != NULL)
        device_server_begin(&tested->server, tested->whole_program ? NULL : &run->call);
    bool finished = tested->whole_program ? run_whole_program(tested) : call_driver(tested, run);
    evidence_free(&tested->evidence);
    counts_free(&tested->counts);
    tested->evidence = read_evidence(tested);
    if (tested->build->has_evidence_file)
        evidence_file_collect(&tested->evidence_file, &tested->evidence);
    tested->counts = evidence_totals(&tested->evidence, tested->grading->files->file_name);
    return finished;
}

void test_process_free(TestProcess *tested) {
    test_process_stop(tested);
    evidence_free(&tested->evidence);
    counts_free(&tested->counts);
}
