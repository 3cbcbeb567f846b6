#include <criterion/criterion.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "grader/engine/system/usage.h"

TestSuite(usage, .timeout = 120);

static int born[2], dismissed[2];

static void await_dismissal(void) {
    if (read(dismissed[0], &(char){0}, 1) < 0)
        _exit(1);
}

static void *start_child_and_grandchild(void *unused) {
    if (fork() == 0) {
        close(dismissed[1]);
        pid_t self = fork() == 0 ? getpid() : 0;
        if (self != 0 && write(born[1], &self, sizeof self) < 0)
            _exit(1);
        await_dismissal();
        _exit(0);
    }
    await_dismissal();
    return unused;
}

// With a megabyte to spare, since this process goes on allocating while it looks.
static double largest_memory(const ProcessTree *tree) {
    double largest = 0;
    for (int i = 0; i < tree->count; i++) {
        char path[64];
        double pages = 0;
        snprintf(path, sizeof path, "/proc/%d/statm", tree->members[i]);
        FILE *file = fopen(path, "r");
        cr_assert(file != NULL && fscanf(file, "%*s %lf", &pages) == 1);
        fclose(file);
        largest = pages > largest ? pages : largest;
    }
    return largest * (double)sysconf(_SC_PAGESIZE) + 1e6;
}

Test(usage, a_family_holds_the_descendants_of_every_thread) {
    pthread_t thread;
    pid_t grandchild = 0;
    cr_assert(pipe(born) == 0 && pipe(dismissed) == 0);
    cr_assert_eq(pthread_create(&thread, NULL, start_child_and_grandchild, NULL), 0);
    cr_assert_eq(read(born[0], &grandchild, sizeof grandchild), sizeof grandchild);
    ProcessTree ours = usage_of_tree(getpid()), youngest = usage_of_tree(grandchild);
    double largest = largest_memory(&ours);
    close(dismissed[1]);
    pthread_join(thread, NULL);
    cr_assert_eq(ours.count, 3);
    cr_assert_eq(ours.members[2], grandchild);
    cr_assert_eq(youngest.count, 1);
    cr_assert_geq(ours.memory_bytes, youngest.memory_bytes);
    cr_assert_gt(youngest.memory_bytes, 0);
    cr_assert_leq(ours.memory_bytes, largest, "shared pages are counted twice");
}
