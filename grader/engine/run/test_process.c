#include "grader/engine/run/test_process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/build/toolchain.h"
#include "grader/engine/run/stopwatch.h"

// Checks get a team of four even on one core. Timing uses no more, so that a case is long enough
// for each thread, and a grade means the same on a laptop and on a server.
enum { TEAM = 4 };

int test_process_threads(const TestProcess *tested, const Case *test) {
    const char *setting = test->environment ? strstr(test->environment, "OMP_NUM_THREADS=") : NULL;
    if (setting != NULL)
        return atoi(strchr(setting, '=') + 1);
    if (tested->alone)
        return 1;
    return tested->for_speed && tested->grading->cores < TEAM ? tested->grading->cores : TEAM;
}

Limits test_process_limits(const TestProcess *tested) {
    static const double cpu_seconds[BUILDS] = {
        [BUILD_NATIVE] = 5,     [BUILD_PROBED] = 8, [BUILD_SANITIZED] = 8,
        [BUILD_SIMULATED] = 15, [BUILD_DEBUG] = 15, [BUILD_GPU] = 20};
    bool gpu = tested->build == BUILD_GPU;
    return (Limits){.cpu_seconds = cpu_seconds[tested->build],
                    .idle_seconds = gpu ? 20 : 2,
                    .wall_seconds = 300,
                    .memory_bytes = gpu ? 8e9 : 2e9,
                    .printed_bytes = 1 << 20};
}

// Of two settings of one name, the earlier counts.
static StringList make_environment(const TestProcess *tested, const Case *test) {
    StringList environment = toolchain_environment(".");
    strings_split(&environment, test->environment);
    strings_add(&environment, "WORKBOOK_EVIDENCE=%d", EVIDENCE_DESCRIPTOR);
    strings_add(&environment, "WORKBOOK_SOURCE=%s", tested->grading->files->file_name);
    strings_add(&environment, "OMP_NUM_THREADS=%d", test_process_threads(tested, test));
    strings_add(&environment, "OMP_WAIT_POLICY=passive"); // A thread that spins would look busy.
    if (tested->build == BUILD_SANITIZED)
        strings_add(&environment, "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1");
    if (tested->build == BUILD_SIMULATED || tested->build == BUILD_DEBUG) {
        strings_add(&environment, "SIM_DEVICE=%s", tested->grading->profile);
        // More would cost CPU time, and so make the limit depend on the machine's cores.
        strings_add(&environment, "SIM_CORES=1");
    }
    if (tested->build == BUILD_SIMULATED && tested->for_speed)
        strings_add(&environment, "SIM_SCALED=1");
    if (tested->build == BUILD_SIMULATED &&
        tested->program != tested->grading->programs[BUILD_SIMULATED])
        strings_add(&environment, "SIM_CHECKS=0"); // Our own programs are known to be safe.
    if (tested->build == BUILD_DEBUG)
        strings_add(&environment, "SIM_PTX=debug.ptx");
    return environment;
}

static void stop(TestProcess *tested) {
    process_free(&tested->process);
    if (tested->folder != NULL)
        folder_remove(tested->folder);
    free(tested->folder);
    free(tested->environment);
    tested->folder = tested->environment = NULL;
    tested->started = false;
}

// If this fails, so will the launch, which says why.
static void furnish_folder(TestProcess *tested) {
    tested->folder = text_format("%s/run-XXXXXX", tested->grading->folder);
    if (mkdtemp(tested->folder) == NULL)
        return;
    char *program = text_format("%s/program", tested->folder);
    char *ptx = text_format("%s/debug.ptx", tested->folder);
    if (file_copy(tested->program, program))
        chmod(program, 0755);
    if (tested->build == BUILD_DEBUG)
        file_copy(tested->grading->debug_ptx, ptx);
    free(ptx);
    free(program);
}

void test_process_start(TestProcess *tested, const Case *test) {
    const char *wanted = test->environment != NULL ? test->environment : "";
    if (tested->process.id != 0 && tested->environment != NULL &&
        strcmp(tested->environment, wanted) == 0)
        return;
    stop(tested);
    furnish_folder(tested);
    tested->environment = text_copy(wanted);
    StringList command = {0}, environment = make_environment(tested, test);
    strings_add(&command, "./program");
    Launch launch = {.command = &command,
                     .environment = &environment,
                     .folder = tested->folder,
                     .uses_gpu = tested->build == BUILD_GPU};
    const GradeOptions *options = tested->grading->options;
    process_start(&tested->process, &launch, options->launcher, options->context);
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

// We read and write the shared file but never map it: the other side could cut it short.
static bool send_arrays(const TestProcess *tested, const Run *run) {
    struct stat status;
    int file = tested->process.shared;
    bool sent = fstat(file, &status) == 0 && ((size_t)status.st_size >= run->call.shared_bytes ||
                                              ftruncate(file, (off_t)run->call.shared_bytes) == 0);
    for (int i = 0; i < run->call.array_count && sent; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = call_array_bytes(slot);
        sent = pwrite(file, run->arrays[i].items, bytes, (off_t)slot->offset) == (ssize_t)bytes;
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
        if (pread(tested->process.shared, into, bytes, (off_t)slot->offset) != (ssize_t)bytes)
            memset(into, 0xff, bytes);
        if (slot->role == ROLE_INPUT && memcmp(into, run->arrays[i].items, bytes) != 0)
            tested->changed_input = slot;
        if (slot->role == ROLE_INPUT)
            free(into);
    }
}

static bool call_driver(TestProcess *tested, Run *run) {
    if (!await_start(tested))
        return false;
    Stopwatch *watch = stopwatch_start(tested, run); // Before the inputs can be seen.
    tested->reply = (Reply){.set_up_failed = !send_arrays(tested, run), .error = "out of memory"};
    bool answered = !tested->reply.set_up_failed && stopwatch_call(watch, tested, &run->call) &&
                    !tested->reply.set_up_failed;
    if (answered)
        fetch_arrays(tested, run); // The host's arrays outlive a kernel that died.
    stopwatch_stop(watch, tested);
    return answered && !tested->reply.device_failed;
}

static bool run_whole_program(TestProcess *tested) {
    Limits limits = test_process_limits(tested);
    tested->ending = process_wait(&tested->process, &limits, NULL, 0);
    tested->started = true;
    return tested->ending == PROCESS_EXITED && tested->process.code == 0;
}

bool test_process_execute(TestProcess *tested, Run *run) {
    if (tested->reply.device_failed || tested->reply.set_up_failed)
        stop(tested); // A CUDA error of that sort stays with the process.
    test_process_start(tested, run->test);
    for (int i = 0; i < STREAMS; i++)
        text_free(&tested->process.streams[i]);
    tested->reply = (Reply){0};
    tested->changed_input = NULL;
    bool whole = tested->grading->files->driver == NULL;
    bool finished = whole ? run_whole_program(tested) : call_driver(tested, run);
    evidence_free(&tested->evidence);
    tested->evidence = evidence_read(text_chars(&tested->process.streams[STREAM_EVIDENCE]),
                                     tested->grading->files->file_name);
    return finished;
}

void test_process_free(TestProcess *tested) {
    stop(tested);
    evidence_free(&tested->evidence);
}
