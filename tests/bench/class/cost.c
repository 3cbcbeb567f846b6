#include "tests/bench/class/cost.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"

enum { SAMPLE_MILLISECONDS = 100 };

static char *read_proc(const char *format, long pid) {
    char *path = text_format(format, pid, pid), *text = file_read(path, 1 << 16, NULL);
    free(path);
    return text ? text : text_copy("");
}

// Of the process and all below it, with each shared page counted once.
static long resident_kb(long pid) {
    char *usage = read_proc("/proc/%ld/smaps_rollup", pid),
         *children = read_proc("/proc/%ld/task/%ld/children", pid);
    const char *share = strstr(usage, "Pss:");
    long kb = share ? atol(share + strlen("Pss:")) : 0, child;
    for (char *at = children; (child = strtol(at, &at, 10)) > 0;)
        kb += resident_kb(child);
    free(usage);
    free(children);
    return kb;
}

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static cpu_set_t our_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
        perror("cannot list this process's cores");
        exit(1);
    }
    return cores;
}

// A clock that advances while one of our cores is not idle and is not running this program's own
// sampling. Unlike CPU time, it includes the kernel's work on sandboxes.
static double busy_clock_s(void) {
    cpu_set_t ours = our_cores();
    char *table = file_read("/proc/stat", 1 << 22, NULL);
    if (table == NULL) {
        perror("cannot read the cores' idle time");
        exit(1);
    }
    double ticks = 0, idle, waiting;
    int core;
    for (const char *row = table; (row = strstr(row + 1, "\ncpu")) != NULL;)
        if (sscanf(row, " cpu%d %*f %*f %*f %lf %lf", &core, &idle, &waiting) == 3 &&
            CPU_ISSET(core, &ours))
            ticks += idle + waiting;
    free(table);
    return CPU_COUNT(&ours) * now_s() - ticks / (double)sysconf(_SC_CLK_TCK) -
           (double)clock() / CLOCKS_PER_SEC;
}

// Counts the CPU time of this process and of all that it starts from now on. getrusage would leave
// out the processes in a sandbox that is killed. Returns -1 where the kernel does not allow it.
static int open_cpu_counter(void) {
    struct perf_event_attr event = {.size = sizeof event,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .inherit = 1,
                                    .exclude_kernel = 1}; // This clock counts system time anyway.
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

// More cores would mean more jobs, each with a compiler's memory.
int cost_keep_to_two_cores(void) {
    cpu_set_t cores = our_cores();
    for (int i = CPU_SETSIZE - 1; CPU_COUNT(&cores) > 2; i--)
        CPU_CLR(i, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
}

// Samples the memory until the command closes its standard output.
static void watch(pid_t pid, int output, Cost *cost) {
    char block[4096];
    struct pollfd readable = {output, POLLIN, 0};
    while (poll(&readable, 1, SAMPLE_MILLISECONDS) == 0 || read(output, block, sizeof block) > 0) {
        long kb = resident_kb(pid);
        cost->peak_kb = kb > cost->peak_kb ? kb : cost->peak_kb;
    }
}

int cost_measure(char *const command[], Cost *cost) {
    int counter = open_cpu_counter();
    clock_t own_before = clock();
    *cost = (Cost){.wall_s = -now_s(), .busy_s = -busy_clock_s()};
    int ends[2], status = -1;
    fflush(stdout);
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        return -1;
    if (pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    close(ends[1]);
    watch(pid, ends[0], cost);
    close(ends[0]);
    waitpid(pid, &status, 0);
    cost->wall_s += now_s();
    cost->busy_s += busy_clock_s();
    uint64_t nanoseconds;
    cost->cpu_s = read(counter, &nanoseconds, sizeof nanoseconds) == sizeof nanoseconds
                      ? nanoseconds * 1e-9 - (double)(clock() - own_before) / CLOCKS_PER_SEC
                      : cost->busy_s;
    close(counter);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int cost_of_class(const char *folder, Cost *cost) {
    char *download = text_format("%s/download.zip", folder), *out = text_format("%s/out", folder);
    int code =
        cost_measure((char *[]){"build/bin/grader", "class", download, "--out", out, NULL}, cost);
    free(download);
    free(out);
    return code;
}
