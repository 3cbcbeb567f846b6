// `make bench-class`: grades classes of 100 to 1,000 students for real, in the sandbox, and shows
// that the cost of a student and the memory in use do not grow with the class, and how busy it
// keeps two cores. Other work counts as busy too, so run it on a quiet machine.
// Usage: scale [STUDENTS ...], from the top of the tree.
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/zip_file.h"

enum { MOST_MB = 200, ONE_RIGHT_IN = 20, LEAST_BUSY_PERCENT = 90 };
static const double most_growth = 1.5;

typedef struct {
    double wall_s, cpu_s, spare_s;
    long peak_kb;
} Cost;

// Every student's file is different, so that each is graded and compared with the rest.
// Most fail to compile: that is quick, and so leaves any cost of the class's size nowhere to hide.
static bool write_download(const char *folder, const char *solution, int students) {
    AtomicFile file;
    Text error = {0};
    Random random = {1};
    if (!atomic_file_open(&file, folder, "download.zip", &error))
        return false;
    ZipFile zip = zip_file_start(file.stream);
    for (int i = 1; i <= students; i++) {
        Text source = {0};
        text_add(&source, "long scribble(long x) {\n");
        for (int line = 0; line < 20; line++)
            text_add(&source, "    x ^= x / %ld;\n", random_between(&random, 2, 9999));
        text_add(&source, "    return x%s\n}\n%s", i % ONE_RIGHT_IN ? "" : ";", solution);
        char *name = text_format("student%04d_%d_%d_hello_openmp.c", i, 10000 + i, 500000 + i);
        zip_file_add(&zip, name, source.chars, source.length, 0644);
        free(name);
        text_free(&source);
    }
    return zip_file_finish(&zip) && atomic_file_commit(&file, &error);
}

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

// How long our cores have been idle, or running this benchmark's own sampling. The grader's CPU
// time would not do: it leaves out the compilers that it kills, and the kernel's work on sandboxes.
static double spare_s(void) {
    cpu_set_t ours;
    char *table = file_read("/proc/stat", 1 << 22, NULL);
    if (table == NULL || sched_getaffinity(0, sizeof ours, &ours) != 0) {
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
    return ticks / (double)sysconf(_SC_CLK_TCK) + (double)clock() / CLOCKS_PER_SEC;
}

static bool grade_class(const char *folder, Cost *cost) {
    char *download = text_format("%s/download.zip", folder), *out = text_format("%s/out", folder);
    double start = now_s(), spare_before = spare_s();
    fflush(stdout);
    pid_t pid = fork();
    if (pid == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execl("build/bin/grader", "grader", "class", download, "--out", out, NULL);
        _exit(127);
    }
    int status = -1;
    struct rusage usage = {0};
    *cost = (Cost){0};
    for (; pid > 0 && wait4(pid, &status, WNOHANG, &usage) == 0; usleep(50000)) {
        long kb = resident_kb(pid);
        cost->peak_kb = kb > cost->peak_kb ? kb : cost->peak_kb;
    }
    cost->wall_s = now_s() - start;
    cost->spare_s = spare_s() - spare_before;
    cost->cpu_s = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec +
                  (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    cost->peak_kb = usage.ru_maxrss > cost->peak_kb ? usage.ru_maxrss : cost->peak_kb;
    free(download);
    free(out);
    return status == 0;
}

static bool measure(const char *solution, int students, Cost *first, Cost *again) {
    char *folder = folder_make_scratch();
    if (folder == NULL)
        return false;
    bool good = write_download(folder, solution, students) && grade_class(folder, first) &&
                grade_class(folder, again);
    folder_remove(folder);
    free(folder);
    return good;
}

// Returns how many there are. More cores would mean more jobs, each with a compiler's memory.
static int keep_to_two_cores(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 2;
    for (int i = CPU_SETSIZE - 1; CPU_COUNT(&cores) > 2; i--)
        CPU_CLR(i, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    return CPU_COUNT(&cores);
}

int main(int count, char **arguments) {
    char *usual[] = {"", "100", "300", "1000"};
    if (count < 2)
        arguments = usual, count = COUNT_OF(usual);
    char *solution = file_read("solutions/01-hello-openmp/hello_openmp.c", 1 << 20, NULL);
    printf("students  wall s   CPU s  cores busy  CPU s a student  over the first  peak MB  "
           "rerun CPU s\n");
    int cores = keep_to_two_cores();
    double first_each_s = 0, least_busy = 100;
    bool met = true;
    for (int i = 1; i < count; i++) {
        int students = atoi(arguments[i]);
        Cost first, again;
        if (solution == NULL || students < 1 || !measure(solution, students, &first, &again)) {
            printf("The class of %s could not be graded.\n", arguments[i]);
            free(solution);
            return 1;
        }
        double each_s = first.cpu_s / students;
        first_each_s = i == 1 ? each_s : first_each_s;
        double busy = 100 * (1 - first.spare_s / (cores * first.wall_s));
        least_busy = busy < least_busy ? busy : least_busy;
        printf("%8d %7.1f %7.1f %10.0f%% %16.3f %15.2f %8ld %12.2f\n", students, first.wall_s,
               first.cpu_s, busy, each_s, each_s / first_each_s, first.peak_kb / 1000, again.cpu_s);
        met &= each_s <= most_growth * first_each_s && first.peak_kb / 1000 < MOST_MB;
    }
    printf("Target: a student costs at most %.1f times as much as in the first class, in under %d "
           "MB: %s\n",
           most_growth, MOST_MB, met ? "met" : "MISSED");
    printf("Target: the cores are at least %d%% busy: %s\n", LEAST_BUSY_PERCENT,
           least_busy >= LEAST_BUSY_PERCENT ? "met" : "MISSED");
    free(solution);
    return !met || least_busy < LEAST_BUSY_PERCENT;
}
