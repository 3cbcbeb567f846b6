#include "grader/engine/grade.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/sim/model/hardware/device_profile.h"
#include "grader/engine/build/build_cache.h"
#include "grader/engine/build/compile.h"
#include "grader/engine/build/source_file.h"
#include "grader/engine/build/toolchain.h"
#include "grader/engine/run/passes.h"
#include "grader/engine/timing/benchmark.h"

uint64_t grade_draw_seed(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Random random = {(uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 32};
    return random_between(&random, 10000, 99999);
}

static bool is_device(const char *device, const char *name) {
    return strcmp(device != NULL ? device : "auto", name) == 0;
}

bool grade_knows_device(const char *device) {
    return is_device(device, "auto") || is_device(device, "gpu") || is_device(device, "sim") ||
           device_profile_find(device) != NULL;
}

// The library stays loaded: a second grading of the chapter finds it there.
static bool load_check(Grading *grading, Text *error) {
    char *path = build_cache_check(grading, error);
    void *library = path != NULL ? dlopen(path, RTLD_NOW) : NULL;
    grading->chapter = library != NULL ? dlsym(library, "chapter") : NULL;
    if (path != NULL && grading->chapter == NULL)
        text_add(error, "%s", dlerror());
    free(path);
    int points = 0;
    for (int i = 0; i < CRITERIA && grading->chapter != NULL; i++)
        points += grading->chapter->points[i];
    if (grading->chapter != NULL && (points != CHAPTER_POINTS || grading->chapter->points[0] == 0))
        text_add(error, "The points must add up to %d, with some for output.", CHAPTER_POINTS);
    return error->length == 0 && grading->chapter != NULL;
}

static void assign_points(Verdict *verdict, const int *points, const double *weights) {
    for (int i = 0; i < CRITERIA; i++) {
        // Output and safety decide whether the rest counts, so they are judged even at weight 0.
        bool applies =
            points[i] > 0 && (i <= CRITERION_SAFETY || weights == NULL || weights[i] > 0);
        verdict->criteria[i] =
            (CriterionResult){.outcome = applies ? OUTCOME_WAITING : OUTCOME_ABSENT,
                              .points = applies ? points[i] : 0};
    }
}

// Returns why the device cannot be had, or NULL.
static const char *choose_device(Grading *grading) {
    const char *device = grading->options->device;
    bool any = is_device(device, "auto"), real = is_device(device, "gpu");
    grading->profile = any || real || is_device(device, "sim") ? "h100" : device;
    if (!grading->files->cuda)
        return NULL;
    if (any || real)
        grading->gpu = machine_gpu();
    if (grading->nvcc == NULL)
        return "CUDA chapters need nvcc, and none was found: run `make setup`";
    return real && !grading->gpu.usable ? grading->gpu.problem : NULL;
}

static char *name_device(const Grading *grading) {
    if (!grading->files->cuda)
        return text_format("%d core%s", grading->cores, grading->cores == 1 ? "" : "s");
    if (grading->gpu.usable)
        return text_copy(grading->gpu.name);
    if (is_device(grading->options->device, "gpu"))
        return text_copy("no GPU");
    return text_format("simulated %s",
                       strcmp(grading->profile, "h100") == 0 ? "H100" : grading->profile);
}

static void add_shell_word(Text *command, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    bool quoted = word[strspn(word, plain)] != '\0';
    text_add(command, quoted ? "'" : "");
    for (; *word != '\0'; word++)
        text_add(command, *word == '\'' ? "'\\'%c" : "%c", *word);
    text_add(command, quoted ? "' " : " ");
}

// The path from the current folder, where that is short; else the path as it is.
static char *nearby(const char *path, const char *root) {
    char *here = getcwd(NULL, 0);
    size_t length = strlen(root);
    Text near = {0};
    bool both_inside = here != NULL && text_starts_with(here, root) &&
                       text_starts_with(path, root) && path[length] == '/' &&
                       (here[length] == '/' || here[length] == '\0');
    if (both_inside && text_starts_with(path, here) && path[strlen(here)] == '/') {
        text_add(&near, "%s", path + strlen(here) + 1);
    } else if (both_inside) {
        for (const char *at = here + length; *at != '\0'; at++)
            text_add(&near, "%s", *at == '/' ? "../" : "");
        text_add(&near, "%s", path + length + 1);
    } else {
        text_add(&near, "%s", path);
    }
    free(here);
    return text_take(&near);
}

// A student who reads a class's feedback has their file in the usual place, too.
static char *repeat_command(const Grading *grading, const char *file) {
    const ChapterFiles *files = grading->files;
    const GradeOptions *options = grading->options;
    bool by_make = options->launcher != NULL || file_is_same(file, files->file);
    Text command = {0};
    if (by_make) {
        text_add(&command, "make check CHAPTER=%d ", atoi(files->name));
    } else {
        char *path = text_format("%s/build/bin/workbook", files->root);
        char *program = nearby(path, files->root);
        add_shell_word(&command, program);
        text_add(&command, "check %d ", atoi(files->name));
        add_shell_word(&command, grading->verdict->file);
        free(program);
        free(path);
    }
    if (files->cuda && !is_device(options->device, "auto"))
        text_add(&command, "%s%s ", by_make ? "DEVICE=" : "--device ", options->device);
    text_add(&command, "%s%" PRIu64, by_make ? "SEED=" : "--seed ", options->seed);
    return text_take(&command);
}

static double judge_speed(Grading *grading) {
    Verdict *verdict = grading->verdict;
    Outcome safety = verdict->criteria[CRITERION_SAFETY].outcome;
    if (verdict->criteria[CRITERION_SPEED].outcome != OUTCOME_WAITING ||
        verdict->criteria[CRITERION_OUTPUT].outcome != OUTCOME_PASS ||
        (safety != OUTCOME_PASS && safety != OUTCOME_ABSENT))
        return 0;
    if (!grading->options->skip_speed)
        return benchmark_run(grading);
    verdict_skip(verdict, CRITERION_SPEED, CAUSE_NONE, "not timed");
    return 0;
}

// Returns the share of the speed points.
static double judge(Grading *grading, const char *file, const char *device_problem) {
    size_t bytes = 0;
    if (!source_file_read(grading, file, &bytes))
        return 0;
    if (device_problem != NULL) {
        grading_abandon(grading, CAUSE_MACHINE, device_problem, NULL);
        return 0;
    }
    grading->verdict->compiler = toolchain_version(grading);
    if (!compile_submission(grading, bytes))
        return 0;
    passes_run(grading);
    return judge_speed(grading);
}

static Grading begin(const ChapterFiles *files, const GradeOptions *options, Verdict *verdict) {
    // A timed case's arrays come and go many times: keep their pages, and do not fault them in
    // anew.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    return (Grading){.files = files,
                     .options = options,
                     .verdict = verdict,
                     .folder = folder_make_scratch(),
                     .nvcc = catalogue_nvcc(files->root),
                     .cores = machine_cores()};
}

static void end(Grading *grading) {
    if (grading->folder != NULL)
        folder_remove(grading->folder);
    for (int i = 0; i < BUILDS; i++)
        free(grading->programs[i]);
    counts_free(&grading->compiler_counts);
    free(grading->debug_ptx);
    free(grading->nvcc);
    free(grading->folder);
}

Verdict grade(const ChapterFiles *chapter, const char *file, const GradeOptions *options) {
    static const int unknown_points[CRITERIA] = {CHAPTER_POINTS};
    Verdict verdict = {.chapter = text_copy(chapter->name),
                       .file = nearby(file, chapter->root),
                       .seed = options->seed};
    Grading grading = begin(chapter, options, &verdict);
    const char *device_problem = choose_device(&grading);
    verdict.device = name_device(&grading);
    verdict.repeat = repeat_command(&grading, file);
    Text error = {0};
    bool loaded = grading.folder != NULL && load_check(&grading, &error);
    assign_points(&verdict, loaded ? grading.chapter->points : unknown_points, options->weights);
    if (grading.folder == NULL)
        grading_abandon(&grading, CAUSE_MACHINE, "no scratch folder can be made: check TMPDIR",
                        NULL);
    else if (!loaded)
        grading_abandon(&grading, CAUSE_GRADER, "the chapter's check.c does not load",
                        text_chars(&error));
    verdict_settle(&verdict, loaded ? judge(&grading, file, device_problem) : 0, options->weights);
    text_free(&error);
    end(&grading);
    return verdict;
}

static bool kept(char *path) {
    bool made = path != NULL;
    free(path);
    return made;
}

bool grade_prepare(const ChapterFiles *chapter, const GradeOptions *options, Text *error) {
    Grading grading = begin(chapter, options, NULL);
    const char *problem =
        grading.folder == NULL ? "no scratch folder can be made" : choose_device(&grading);
    if (problem != NULL)
        text_add(error, "%s", problem);
    bool ready = problem == NULL && load_check(&grading, error);
    Build first = chapter->cuda ? BUILD_SIMULATED : BUILD_NATIVE;
    Build last = chapter->cuda ? BUILD_SIMULATED : BUILD_SANITIZED;
    for (Build build = first; build <= last && ready && chapter->driver != NULL; build++)
        ready = kept(build_cache_driver(&grading, build, error));
    Build timed = grading.gpu.usable ? BUILD_GPU : first;
    if (ready && grading.chapter->points[CRITERION_SPEED] > 0)
        ready = kept(build_cache_baseline(&grading, "reference", timed, error)) &&
                kept(build_cache_baseline(&grading, "plain", timed, error));
    end(&grading);
    return ready;
}
