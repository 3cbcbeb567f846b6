#include "grader/sandbox/supervisor/meter.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_KIB = 4, PROC_PATH_BYTES = 64 };

// The next entry of a folder under /proc whose name is a number, or -1 after the last.
static int next_number(DIR *folder) {
    const struct dirent *entry;
    while (folder != NULL && (entry = readdir(folder)) != NULL)
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return strtol(entry->d_name, NULL, 10);
    return -1;
}

static void close_folder(DIR *folder) {
    if (folder != NULL)
        closedir(folder);
}

// Mapped libraries are left out: they are shared, and the kernel can drop them.
static long resident_kib(int task) {
    char path[PROC_PATH_BYTES], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", task);
    FILE *status = fopen(path, "re");
    if (status == NULL)
        return 0;
    long total = 0;
    while (fgets(line, sizeof line, status) != NULL)
        if (strncmp(line, "RssAnon:", 8) == 0 || strncmp(line, "RssShmem:", 9) == 0 ||
            strncmp(line, "VmSwap:", 7) == 0 || strncmp(line, "VmPTE:", 6) == 0)
            total += strtol(line + strcspn(line, ":") + 1, NULL, 10);
    fclose(status);
    return total;
}

// Files that were deleted while open, or never had a name.
static long unlinked_kib(int task) {
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/fd", task);
    DIR *files = opendir(path);
    long total = 0;
    for (int fd; (fd = next_number(files)) >= 0;) {
        struct stat status;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", task, fd);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0)
            total += status.st_blocks / 2;
    }
    close_folder(files);
    return total;
}

// Threads share their memory, so one thread is measured. The main thread may have ended already.
static void add_process(int process, GroupUsage *usage) {
    char path[PROC_PATH_BYTES];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *tasks = opendir(path);
    long kib = 0;
    for (int task; (task = next_number(tasks)) >= 0; usage->tasks++)
        if (kib == 0)
            kib = resident_kib(task) + unlinked_kib(task);
    usage->memory_kib += kib;
    close_folder(tasks);
}

GroupUsage meter_group(pid_t group) {
    GroupUsage usage = {0};
    DIR *processes = opendir("/proc");
    for (int process; (process = next_number(processes)) >= 0;)
        if (getpgid(process) == group)
            add_process(process, &usage);
    close_folder(processes);
    return usage;
}

long meter_folder_kib(const char *path) {
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return 0;
    long total = 0;
    for (const FTSENT *entry; (entry = fts_read(walk)) != NULL;)
        total += BLOCK_KIB + (entry->fts_info == FTS_F ? entry->fts_statp->st_blocks / 2 : 0);
    fts_close(walk);
    return total;
}
