#include "grader/engine/system/usage.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"

// Bounds the chase after a program that forks without end. So many are over any memory limit.
enum { MOST_RELATIVES = 10000 };

typedef struct {
    pid_t id, parent;
    char state;
    double cpu_seconds, memory_bytes;
    bool in_family;
} Status;

static bool read_small_file(const char *path, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, room - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

// The fields are listed in `man 5 proc`. The second is a name, which may itself hold brackets.
static bool read_status(const char *path, Status *status) {
    char text[1024];
    if (!read_small_file(path, text, sizeof text) || strrchr(text, ')') == NULL)
        return false;
    double ticks[4], pages;
    if (sscanf(strrchr(text, ')') + 1,
               " %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %lf %lf %lf %lf %*s %*s %*s %*s %*s %*s "
               "%lf",
               &status->state, &status->parent, &ticks[0], &ticks[1], &ticks[2], &ticks[3],
               &pages) != 7)
        return false;
    status->id = atoi(text);
    status->cpu_seconds =
        (ticks[0] + ticks[1] + ticks[2] + ticks[3]) / (double)sysconf(_SC_CLK_TCK);
    status->memory_bytes = pages * (double)sysconf(_SC_PAGESIZE);
    return true;
}

// Reads FOLDER/NUMBER/stat for each number there.
static Status *read_statuses(const char *folder, size_t *count) {
    Status *statuses = NULL;
    DIR *entries = opendir(folder);
    *count = 0;
    for (struct dirent *entry; entries != NULL && (entry = readdir(entries)) != NULL;) {
        char path[320];
        Status status = {0};
        snprintf(path, sizeof path, "%s/%s/stat", folder, entry->d_name);
        if (atoi(entry->d_name) > 0 && read_status(path, &status)) {
            statuses = memory_grow(statuses, *count, sizeof status);
            statuses[(*count)++] = status;
        }
    }
    if (entries != NULL)
        closedir(entries);
    return statuses;
}

static bool has_busy_thread(pid_t process) {
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%d/task", process);
    size_t count;
    Status *threads = read_statuses(folder, &count);
    bool busy = false;
    for (size_t i = 0; i < count; i++)
        busy |= threads[i].state == 'R' || threads[i].state == 'D';
    free(threads);
    return busy;
}

static void add_with_descendants(ProcessTree *tree, Status *all, size_t count, Status *member) {
    member->in_family = true;
    if (tree->count < TREE_MOST_PROCESSES)
        tree->members[tree->count++] = member->id;
    tree->cpu_seconds += member->cpu_seconds;
    if (member->memory_bytes > tree->memory_bytes)
        tree->memory_bytes = member->memory_bytes;
    tree->busy = tree->busy || has_busy_thread(member->id);
    for (size_t i = 0; i < count; i++)
        if (all[i].parent == member->id && !all[i].in_family)
            add_with_descendants(tree, all, count, &all[i]);
}

static void add_status(Status **statuses, size_t *count, long process) {
    char path[64];
    Status status = {0};
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    if (*count < MOST_RELATIVES && read_status(path, &status)) {
        *statuses = memory_grow(*statuses, *count, sizeof status);
        (*statuses)[(*count)++] = status;
    }
}

// The kernel lists a child under the thread that started it.
static void add_children(Status **statuses, size_t *count, pid_t parent) {
    char path[320];
    snprintf(path, sizeof path, "/proc/%d/task", parent);
    DIR *threads = opendir(path);
    for (struct dirent *entry; threads != NULL && (entry = readdir(threads)) != NULL;) {
        snprintf(path, sizeof path, "/proc/%d/task/%s/children", parent, entry->d_name);
        char *children = atoi(entry->d_name) > 0 ? file_read(path, SIZE_MAX, NULL) : NULL;
        long child;
        for (char *at = children; at != NULL && (child = strtol(at, &at, 10)) > 0;)
            add_status(statuses, count, child);
        free(children);
    }
    if (threads != NULL)
        closedir(threads);
}

// Reading every process is slow on a shared machine, but some kernels keep no lists of children.
static Status *read_possible_relatives(pid_t head, size_t *count) {
    if (!file_exists("/proc/thread-self/children"))
        return read_statuses("/proc", count);
    Status *statuses = NULL;
    *count = 0;
    add_status(&statuses, count, head);
    for (size_t i = 0; i < *count; i++)
        add_children(&statuses, count, statuses[i].id);
    return statuses;
}

ProcessTree usage_of_tree(pid_t head) {
    ProcessTree tree = {0};
    size_t count;
    Status *all = read_possible_relatives(head, &count);
    for (size_t i = 0; i < count; i++)
        if (all[i].id == head)
            add_with_descendants(&tree, all, count, &all[i]);
    free(all);
    return tree;
}

static bool read_schedule(const char *path, ThreadUsage *thread) {
    char text[128];
    if (!read_small_file(path, text, sizeof text) ||
        sscanf(text, "%lf %lf", &thread->cpu_seconds, &thread->delay_seconds) != 2)
        return false;
    thread->cpu_seconds /= 1e9;
    thread->delay_seconds /= 1e9;
    return true;
}

static double read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void add_threads(pid_t process, TeamUsage *usage) {
    char path[320];
    clockid_t clock;
    if (clock_getcpuclockid(process, &clock) == 0)
        usage->cpu_seconds += read_clock(clock);
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *entries = opendir(path);
    for (struct dirent *entry; entries != NULL && (entry = readdir(entries)) != NULL;) {
        ThreadUsage thread = {.id = atoi(entry->d_name)};
        snprintf(path, sizeof path, "/proc/%d/task/%d/schedstat", process, thread.id);
        if (thread.id > 0 && usage->count < THREADS_MOST && read_schedule(path, &thread))
            usage->threads[usage->count++] = thread;
    }
    if (entries != NULL)
        closedir(entries);
}

void usage_of_threads(const ProcessTree *tree, TeamUsage *usage) {
    usage->count = 0;
    usage->cpu_seconds = 0;
    for (int i = 0; i < tree->count; i++)
        add_threads(tree->members[i], usage);
}

double usage_own_delay_seconds(void) {
    ThreadUsage thread = {0};
    return read_schedule("/proc/thread-self/schedstat", &thread) ? thread.delay_seconds : 0;
}

double usage_now_seconds(void) {
    return read_clock(CLOCK_MONOTONIC);
}
