// `make bench-class`: grades classes of 100 to 1,000 students for real, in the sandbox, and shows
// that the cost of a student and the memory in use do not grow with the class, and how busy it
// keeps two cores. Other work counts as busy too, so run it on a quiet machine.
// Usage: scale [STUDENTS ...], from the top of the tree.
#include <stdio.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/zip_file.h"
#include "tests/bench/class/cost.h"

enum { MOST_MB = 200, ONE_RIGHT_IN = 20, LEAST_BUSY_PERCENT = 90 };
static const double most_growth = 1.5;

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

static bool measure(const char *solution, int students, Cost *first, Cost *again) {
    char *folder = folder_make_scratch();
    if (folder == NULL)
        return false;
    bool good = write_download(folder, solution, students) && cost_of_class(folder, first) == 0 &&
                cost_of_class(folder, again) == 0;
    folder_remove(folder);
    free(folder);
    return good;
}

int main(int count, char **arguments) {
    char *usual[] = {"", "100", "300", "1000"};
    if (count < 2)
        arguments = usual, count = COUNT_OF(usual);
    char *solution = file_read("solutions/01-hello-openmp/hello_openmp.c", 1 << 20, NULL);
    printf("students  wall s   CPU s  cores busy  CPU s a student  over the first  peak MB  "
           "rerun CPU s\n");
    int cores = cost_keep_to_two_cores();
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
        double busy = 100 * first.busy_s / (cores * first.wall_s);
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
