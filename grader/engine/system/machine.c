#include "grader/engine/system/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

// Reads up to two numbers; those that are missing, or the word "max", stay as they were.
static void read_numbers(const char *path, double *first, double *second) {
    FILE *file = fopen(path, "re");
    if (file != NULL && fscanf(file, "%lf %lf", first, second) < 1)
        *first = -1;
    if (file != NULL)
        fclose(file);
}

static int within_quota(int cores, double quota, double period) {
    return quota > 0 && period > 0 && quota / period < cores ? (int)(quota / period) : cores;
}

// A quota may be set on our control group or on any above it.
static int within_group_quotas(int cores) {
    char line[1024] = "";
    FILE *groups = fopen("/proc/self/cgroup", "re");
    while (groups != NULL && fgets(line, sizeof line, groups) && !text_starts_with(line, "0::"))
        continue;
    if (groups != NULL)
        fclose(groups);
    line[strcspn(line, "\n")] = '\0';
    char *group = text_format("%s/", text_starts_with(line, "0::") ? line + 3 : "");
    for (char *slash = strrchr(group, '/'); slash != NULL; slash = strrchr(group, '/')) {
        *slash = '\0';
        double quota = -1, period = -1;
        char *path = text_format("/sys/fs/cgroup%s/cpu.max", group);
        read_numbers(path, &quota, &period);
        cores = within_quota(cores, quota, period);
        free(path);
    }
    free(group);
    return cores;
}

int machine_cores(void) {
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                    ? CPU_COUNT(&allowed)
                    : (int)sysconf(_SC_NPROCESSORS_ONLN);
    double quota = -1, period = -1, unused;
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused); // The older layout.
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
    cores = within_group_quotas(within_quota(cores, quota, period));
    return cores > 1 ? cores : 1;
}
