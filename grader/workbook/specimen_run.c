// The running half of specimen.h.
#include "grader/workbook/specimen.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/screen.h"

enum { RECORDS_LIMIT_BYTES = 64 << 20, KEPT_ERROR_BYTES = 1 << 16, EVIDENCE_DESCRIPTOR = 100 };

static int open_scratch(const Specimen *specimen, const char *name, int flags) {
    char *path = text_format("%s/%s", specimen->scratch, name);
    int descriptor = open(path, flags | O_CREAT | O_CLOEXEC, 0600);
    free(path);
    return descriptor;
}

// Starts a child that passes our standard input on to `*input`, keeping a copy for later runs.
static pid_t start_relay(const Specimen *specimen, int *input) {
    int ends[2];
    bool in_background = isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp();
    if (specimen->runs > 0 || in_background || pipe2(ends, O_CLOEXEC) != 0) {
        *input = open_scratch(specimen, "input", O_RDONLY);
        return -1;
    }
    pid_t relay = fork();
    if (relay == 0) {
        close(ends[0]);
        int copy = open_scratch(specimen, "input", O_WRONLY);
        char block[4096];
        for (ssize_t count; (count = read(STDIN_FILENO, block, sizeof block)) > 0;)
            if (write(copy, block, count) != count || write(ends[1], block, count) != count)
                break;
        _exit(0);
    }
    close(ends[1]);
    *input = ends[0];
    return relay;
}

static void set_environment(const Specimen *specimen) {
    const char *device = specimen->request->device;
    char number[16];
    snprintf(number, sizeof number, "%d", EVIDENCE_DESCRIPTOR);
    setenv("WORKBOOK_EVIDENCE", number, true);
    setenv("WORKBOOK_SOURCE", file_name(specimen->files.items[0]), true);
    setenv("OMP_NUM_THREADS", "4", false);
    setenv("OMP_WAIT_POLICY", "passive", false);
    setenv("ASAN_OPTIONS", "detect_leaks=0:allocator_may_return_null=1", true);
    unsetenv("SIM_CHECKS");
    if (device != NULL && strcmp(device, "auto") != 0 && strcmp(device, "sim") != 0)
        setenv("SIM_DEVICE", device, true);
}

static void become_program(const Specimen *specimen, const char *name, int input, int errors) {
    dup2(input, STDIN_FILENO);
    dup2(open_scratch(specimen, "records", O_WRONLY | O_TRUNC), EVIDENCE_DESCRIPTOR);
    if (specimen->runs > 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
    }
    set_environment(specimen);
    personality(ADDR_NO_RANDOMIZE); // Older sanitizers cannot start under newer kernels without it.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    alarm(specimen->request->timeout_seconds);
    StringList command = {0};
    strings_add(&command, "%s/%s", specimen->scratch, name);
    for (size_t i = 0; i < specimen->request->arguments.count; i++)
        strings_add(&command, "%s", specimen->request->arguments.items[i]);
    execv(command.items[0], command.items);
    _exit(screen_trouble("cannot start %s: %s", command.items[0], strerror(errno)));
}

static void keep_end(int descriptor, Text *kept) {
    char block[4096];
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) > 0;) {
        if (kept->length > 2 * (size_t)KEPT_ERROR_BYTES) {
            memmove(kept->chars, kept->chars + kept->length - KEPT_ERROR_BYTES, KEPT_ERROR_BYTES);
            kept->length = KEPT_ERROR_BYTES;
        }
        for (ssize_t i = 0; i < count; i++)
            block[i] = block[i] == '\0' ? '?' : block[i];
        text_add_bytes(kept, block, count);
    }
}

static char *read_records(const Specimen *specimen) {
    char *path = text_format("%s/records", specimen->scratch);
    char *records = file_read(path, RECORDS_LIMIT_BYTES, NULL);
    if (records == NULL)
        records = text_format(
            "unsupported\tunsupported\t\t0\t0\tthe checks' records cannot be read: %s\t\n",
            strerror(errno));
    free(path);
    return records;
}

SpecimenRun specimen_run(Specimen *specimen, const char *name) {
    SpecimenRun run = {.code = EXIT_TROUBLE};
    fflush(stdout);
    int input, errors[2], status;
    pid_t relay = start_relay(specimen, &input);
    if (pipe2(errors, O_CLOEXEC) == 0) {
        pid_t program = fork();
        if (program == 0)
            become_program(specimen, name, input, errors[1]);
        close(errors[1]);
        keep_end(errors[0], &run.errors);
        close(errors[0]);
        if (program > 0 && waitpid(program, &status, 0) == program) {
            run.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
            run.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        }
    }
    close(input);
    if (relay > 0 && kill(relay, SIGKILL) == 0)
        waitpid(relay, NULL, 0);
    run.records = read_records(specimen);
    specimen->runs++;
    return run;
}

void specimen_run_free(SpecimenRun *run) {
    free(run->records);
    text_free(&run->errors);
}

bool specimen_run_has(const SpecimenRun *run, const char *start) {
    for (const char *at = run->records; (at = strstr(at, start)) != NULL; at++)
        if (at == run->records || at[-1] == '\n')
            return true;
    return false;
}
