// `make bench-class-mix`: grades a realistic class, with right, wrong, broken and missing answers.
// Every student has chapter 04 to do, a third have 14 too, and another third have 22. It shows how
// busy two cores are kept, and compares the CPU time for a file with that of `make check`. Other
// work counts as busy too, so run it on a quiet machine.
// Usage: mix [STUDENTS], from the top of the tree.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/command.h"
#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/zip_file.h"
#include "tests/bench/class/cost.h"

// The mix repeats every PERIOD students, so `make check` need only grade the first so many.
enum { PERIOD = 20, USUAL_STUDENTS = 300, LEAST_BUSY_PERCENT = 90 };
static const double most_cpu_ratio = 1.1;

// For each student in a period: Right, a patch from tests/Mistakes, Broken syntax, or nothing.
static const char kinds[PERIOD + 1] = "RRMRRBRRMR-RRMRRRM-R";

typedef struct {
    const char *chapter, *file;
} Task;

static const Task tasks[] = {{"04-reduction", "reduction.c"},
                             {"14-vector-add", "vector_add.cu"},
                             {"22-transpose", "transpose.cu"}};

typedef struct {
    char *folder;
    char *answers[PERIOD][COUNT_OF(tasks)]; // NULL where the student sends nothing.
    int files_a_period;
} Mix;

// The solution with the chapter's patch of that number applied, or NULL.
static char *patched_solution(const Mix *mix, const Task *task, const char *solution, int number) {
    char *pattern = text_format("tests/mistakes/%s/*.patch", task->chapter);
    char *result = text_format("%s/patched", mix->folder), *source = NULL;
    glob_t patches = {0};
    StringList command = {0};
    if (glob(pattern, 0, NULL, &patches) == 0) {
        strings_split(&command, "patch --silent");
        strings_add(&command, "--output=%s", result);
        strings_add(&command, "%s", solution);
        strings_add(&command, "%s", patches.gl_pathv[number % patches.gl_pathc]);
        if (command_run(&command, NULL) == 0)
            source = file_read(result, 1 << 20, NULL);
    }
    strings_free(&command);
    globfree(&patches);
    free(result);
    free(pattern);
    return source;
}

static char *make_answer(const Mix *mix, const Task *task, char kind, int number) {
    char *path = text_format("solutions/%s/%s", task->chapter, task->file);
    char *source =
        kind == 'M' ? patched_solution(mix, task, path, number) : file_read(path, 1 << 20, NULL);
    free(path);
    if (source == NULL) {
        printf("Cannot make an answer to %s.\n", task->chapter);
        exit(1);
    }
    char *answer = text_format("%s%s", source, kind == 'B' ? "int unfinished(\n" : "");
    free(source);
    return answer;
}

static void make_answers(Mix *mix) {
    for (int i = 0; i < PERIOD; i++) {
        for (size_t t = 0; t < COUNT_OF(tasks); t++) {
            bool is_assigned = t == 0 || t == 1 + (size_t)i % 3;
            char kind = is_assigned ? kinds[(i + (t > 0 ? 6 : 0)) % PERIOD] : '-';
            mix->answers[i][t] = kind != '-' ? make_answer(mix, &tasks[t], kind, i) : NULL;
            mix->files_a_period += kind != '-';
        }
    }
}

// No two files are the same, so no verdict is shared or found in a cache. NULL if none is sent.
static char *file_of(const Mix *mix, int student, size_t task) {
    const char *answer = mix->answers[student % PERIOD][task];
    return answer ? text_format("%s// %s, student %d\n", answer, mix->folder, student) : NULL;
}

static bool write_download(const Mix *mix, int students) {
    AtomicFile file;
    Text error = {0};
    if (!atomic_file_open(&file, mix->folder, "download.zip", &error))
        return false;
    ZipFile zip = zip_file_start(file.stream);
    for (int i = 0; i < students; i++) {
        for (size_t t = 0; t < COUNT_OF(tasks); t++) {
            char *source = file_of(mix, i, t);
            char *name =
                text_format("student%04d_%d_%d_%s", i, 10000 + i, 500000 + i, tasks[t].file);
            if (source != NULL)
                zip_file_add(&zip, name, source, strlen(source), 0644);
            free(name);
            free(source);
        }
    }
    return zip_file_finish(&zip) && atomic_file_commit(&file, &error);
}

// Runs `make check` on one student's files, and adds the cost to `total`.
static void check_at_home(const Mix *mix, int student, Cost *total) {
    for (size_t t = 0; t < COUNT_OF(tasks); t++) {
        char *source = file_of(mix, student, t);
        char *path = text_format("%s/%s", mix->folder, tasks[t].file);
        char *chapter = text_format("CHAPTER=%s", tasks[t].chapter);
        char *file = text_format("FILE=%s", path);
        Cost cost = {0};
        if (source != NULL && file_write(path, source, strlen(source)))
            cost_measure((char *[]){"sh", "-c", "exec make check DEVICE=sim \"$@\" 2>&1", "sh",
                                    chapter, file, NULL},
                         &cost);
        total->cpu_s += cost.cpu_s;
        total->busy_s += cost.busy_s;
        total->wall_s += cost.wall_s;
        free(file);
        free(chapter);
        free(path);
        free(source);
    }
}

static void print_row(const char *name, const Cost *cost, int files, int cores) {
    printf("%-13s %6d %7.1f %14.3f %13.3f %14.3f %10.0f%%\n", name, files, cost->wall_s,
           cost->wall_s / files, cost->cpu_s / files, cost->busy_s / files,
           100 * cost->busy_s / (cores * cost->wall_s));
}

static bool measure(const Mix *mix, int students) {
    int cores = cost_keep_to_two_cores(), files = students / PERIOD * mix->files_a_period;
    Cost warm_up = {0}, home = {0}, class;
    check_at_home(mix, PERIOD, &warm_up); // This builds each chapter's check and reference.
    for (int i = 0; i < PERIOD; i++)
        check_at_home(mix, i, &home);
    printf(
        "               files  wall s  wall s a file  CPU s a file  busy s a file  cores busy\n");
    print_row("make check", &home, mix->files_a_period, cores);
    int code = write_download(mix, students) ? cost_of_class(mix->folder, &class) : -1;
    if (code != 0 && code != 2) {
        printf("The class could not be graded.\n");
        return false;
    }
    print_row("grader class", &class, files, cores);
    printf("Peak memory: %ld MB.%s\n", class.peak_kb / 1000,
           code == 2 ? " Some files were not graded." : "");
    double busy = 100 * class.busy_s / (cores * class.wall_s);
    double ratio = (class.cpu_s / files) / (home.cpu_s / mix->files_a_period);
    printf("Target: the cores are at least %d%% busy: %s\n", LEAST_BUSY_PERCENT,
           busy >= LEAST_BUSY_PERCENT ? "met" : "MISSED");
    printf("Target: a file takes at most %.2f times the CPU time of make check: %.2f, %s\n",
           most_cpu_ratio, ratio, ratio <= most_cpu_ratio ? "met" : "MISSED");
    return busy >= LEAST_BUSY_PERCENT && ratio <= most_cpu_ratio;
}

int main(int count, char **arguments) {
    int students = count > 1 ? atoi(arguments[1]) : USUAL_STUDENTS;
    if (students < PERIOD || students % PERIOD != 0) {
        printf("The number of students must be a multiple of %d.\n", PERIOD);
        return 1;
    }
    Mix mix = {.folder = folder_make_scratch()};
    if (mix.folder == NULL) {
        perror("cannot make a scratch folder");
        return 1;
    }
    make_answers(&mix);
    bool met = measure(&mix, students);
    for (int i = 0; i < PERIOD; i++)
        for (size_t t = 0; t < COUNT_OF(tasks); t++)
            free(mix.answers[i][t]);
    folder_remove(mix.folder);
    free(mix.folder);
    return !met;
}
