#include "grader/engine/subject.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/engine/stopwatch.h"
#include "grader/engine/toolchain.h"

// Checks get a team of four even on one core. Timing uses no more, so that a case is long enough
// for each thread, and a grade means the same on a laptop and on a server.
enum { TEAM = 4 };

int subject_threads(const Subject *subject, const Case *test) {
    const char *setting = test->environment ? strstr(test->environment, "OMP_NUM_THREADS=") : NULL;
    if (setting != NULL)
        return atoi(strchr(setting, '=') + 1);
    if (subject->alone)
        return 1;
    return subject->for_speed && subject->grading->cores < TEAM ? subject->grading->cores : TEAM;
}

Limits subject_limits(const Subject *subject) {
    static const double cpu_seconds[BUILDS] = {
        [BUILD_NATIVE] = 5,     [BUILD_PROBED] = 8, [BUILD_SANITIZED] = 8,
        [BUILD_SIMULATED] = 15, [BUILD_DEBUG] = 15, [BUILD_GPU] = 20};
    bool gpu = subject->build == BUILD_GPU;
    return (Limits){.cpu_seconds = cpu_seconds[subject->build],
                    .idle_seconds = gpu ? 20 : 2,
                    .wall_seconds = 300,
                    .memory_bytes = gpu ? 8e9 : 2e9,
                    .printed_bytes = 1 << 20};
}

// Of two settings of one name, the earlier counts.
static Words make_environment(const Subject *subject, const Case *test) {
    Words environment = toolchain_environment(".");
    words_split(&environment, test->environment);
    words_add(&environment, "WORKBOOK_EVIDENCE=%d", EVIDENCE_DESCRIPTOR);
    words_add(&environment, "WORKBOOK_SOURCE=%s", subject->grading->files->file_name);
    words_add(&environment, "OMP_NUM_THREADS=%d", subject_threads(subject, test));
    words_add(&environment, "OMP_WAIT_POLICY=passive"); // A thread that spins would look busy.
    if (subject->build == BUILD_SANITIZED)
        words_add(&environment, "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1");
    if (subject->build == BUILD_SIMULATED || subject->build == BUILD_DEBUG) {
        words_add(&environment, "SIM_DEVICE=%s", subject->grading->profile);
        // More would cost CPU time, and so make the limit depend on the machine's cores.
        words_add(&environment, "SIM_CORES=1");
    }
    if (subject->build == BUILD_SIMULATED && subject->for_speed)
        words_add(&environment, "SIM_SCALED=1");
    if (subject->build == BUILD_SIMULATED &&
        subject->program != subject->grading->programs[BUILD_SIMULATED])
        words_add(&environment, "SIM_CHECKS=0"); // Our own programs are known to be safe.
    if (subject->build == BUILD_DEBUG)
        words_add(&environment, "SIM_PTX=debug.ptx");
    return environment;
}

static void stop(Subject *subject) {
    process_free(&subject->process);
    if (subject->folder != NULL)
        folder_remove(subject->folder);
    free(subject->folder);
    free(subject->environment);
    subject->folder = subject->environment = NULL;
    subject->started = false;
}

// If this fails, so will the launch, which says why.
static void furnish_folder(Subject *subject) {
    subject->folder = text_format("%s/run-XXXXXX", subject->grading->folder);
    if (mkdtemp(subject->folder) == NULL)
        return;
    char *program = text_format("%s/program", subject->folder);
    char *ptx = text_format("%s/debug.ptx", subject->folder);
    if (file_copy(subject->program, program))
        chmod(program, 0755);
    if (subject->build == BUILD_DEBUG)
        file_copy(subject->grading->debug_ptx, ptx);
    free(ptx);
    free(program);
}

void subject_start(Subject *subject, const Case *test) {
    const char *wanted = test->environment != NULL ? test->environment : "";
    if (subject->process.id != 0 && subject->environment != NULL &&
        strcmp(subject->environment, wanted) == 0)
        return;
    stop(subject);
    furnish_folder(subject);
    subject->environment = text_copy(wanted);
    Words command = {0}, environment = make_environment(subject, test);
    words_add(&command, "./program");
    Launch launch = {.command = &command,
                     .environment = &environment,
                     .folder = subject->folder,
                     .uses_gpu = subject->build == BUILD_GPU};
    const GradeOptions *options = subject->grading->options;
    process_start(&subject->process, &launch, options->launcher, options->context);
    words_free(&environment);
    words_free(&command);
}

static bool await_start(Subject *subject) {
    if (!subject->started && stopwatch_await_reply(subject) && !subject->reply.set_up_failed) {
        subject->started = true;
        if (subject->for_speed)
            subject->family = usage_of_family(subject->process.id);
    }
    return subject->started;
}

// We read and write the shared file but never map it: the other side could cut it short.
static bool send_arrays(const Subject *subject, const Run *run) {
    struct stat status;
    int file = subject->process.shared;
    bool sent = fstat(file, &status) == 0 && ((size_t)status.st_size >= run->call.shared_bytes ||
                                              ftruncate(file, (off_t)run->call.shared_bytes) == 0);
    for (int i = 0; i < run->call.array_count && sent; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = call_array_bytes(slot);
        sent = pwrite(file, run->arrays[i].items, bytes, (off_t)slot->offset) == (ssize_t)bytes;
    }
    return sent;
}

static void fetch_arrays(Subject *subject, Run *run) {
    for (int i = 0; i < run->call.array_count; i++) {
        const CallArray *slot = &run->call.arrays[i];
        size_t bytes = call_array_bytes(slot);
        if (slot->role == ROLE_INPUT && run->call.mode != MODE_CHECKED)
            continue;
        void *into = slot->role == ROLE_INPUT ? memory_new(bytes, 1) : run->arrays[i].items;
        if (pread(subject->process.shared, into, bytes, (off_t)slot->offset) != (ssize_t)bytes)
            memset(into, 0xff, bytes);
        if (slot->role == ROLE_INPUT && memcmp(into, run->arrays[i].items, bytes) != 0)
            subject->changed_input = slot;
        if (slot->role == ROLE_INPUT)
            free(into);
    }
}

static bool call_driver(Subject *subject, Run *run) {
    if (!await_start(subject))
        return false;
    Stopwatch *watch = stopwatch_start(subject, run); // Before the inputs can be seen.
    subject->reply = (Reply){.set_up_failed = !send_arrays(subject, run), .error = "out of memory"};
    bool answered = !subject->reply.set_up_failed && stopwatch_call(watch, subject, &run->call) &&
                    !subject->reply.set_up_failed;
    if (answered)
        fetch_arrays(subject, run); // The host's arrays outlive a kernel that died.
    stopwatch_stop(watch, subject);
    return answered && !subject->reply.device_failed;
}

static bool run_whole_program(Subject *subject) {
    Limits limits = subject_limits(subject);
    subject->ending = process_wait(&subject->process, &limits, NULL, 0);
    subject->started = true;
    return subject->ending == ENDING_EXITED && subject->process.code == 0;
}

bool subject_execute(Subject *subject, Run *run) {
    if (subject->reply.device_failed || subject->reply.set_up_failed)
        stop(subject); // A CUDA error of that sort stays with the process.
    subject_start(subject, run->test);
    for (int i = 0; i < STREAMS; i++)
        text_free(&subject->process.streams[i]);
    subject->reply = (Reply){0};
    subject->changed_input = NULL;
    bool whole = subject->grading->files->driver == NULL;
    bool finished = whole ? run_whole_program(subject) : call_driver(subject, run);
    testimony_free(&subject->testimony);
    subject->testimony = testimony_read(text_chars(&subject->process.streams[STREAM_EVIDENCE]),
                                        subject->grading->files->file_name);
    return finished;
}

void subject_free(Subject *subject) {
    stop(subject);
    testimony_free(&subject->testimony);
}
