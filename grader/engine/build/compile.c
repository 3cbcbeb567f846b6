#include "grader/engine/build/compile.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/engine/build/build_cache.h"
#include "grader/engine/build/diagnostics.h"
#include "grader/engine/build/toolchain.h"

static const char *const build_names[BUILDS] = {"native",    "probed", "sanitized",
                                                "simulated", "debug",  "gpu"};

typedef struct {
    Build build;
    Process process;
    Text output;
    int code;
} Step;

typedef struct {
    Grading *grading;
    char *folder;
    Step steps[3]; // The first is the one whose messages the learner sees.
    int step_count;
} Workshop;

static bool bring(const Workshop *shop, const char *path, const char *name) {
    char *copy = text_format("%s/%s", shop->folder, name);
    bool there = file_exists(copy) || file_copy(path, copy);
    if (!there) {
        char *why =
            text_format("%s: %s. Running `make` at the top may mend it.", path, strerror(errno));
        grading_abandon(shop->grading, CAUSE_MACHINE, "a file of the workbook could not be copied",
                        why);
        free(why);
    }
    free(copy);
    return there;
}

static bool bring_sources(const Workshop *shop, size_t source_bytes) {
    const ChapterFiles *files = shop->grading->files;
    char *path = text_format("%s/%s", shop->folder, files->file_name);
    bool brought =
        folder_make(shop->folder) && file_write(path, shop->grading->verdict->source, source_bytes);
    if (!brought)
        grading_abandon(shop->grading, CAUSE_MACHINE, "the scratch folder cannot be written",
                        strerror(errno));
    free(path);
    DIR *entries = opendir(files->folder);
    for (struct dirent *entry; brought && entries != NULL && (entry = readdir(entries)) != NULL;) {
        char *header = text_format("%s/%s", files->folder, entry->d_name);
        if (entry->d_name[0] != '.' &&
            (text_ends_with(header, ".h") || text_ends_with(header, ".cuh")))
            brought = bring(shop, header, entry->d_name);
        free(header);
    }
    if (entries != NULL)
        closedir(entries);
    return brought;
}

// Frees the command.
static void start_step(Workshop *shop, Build build, StringList *command, const char *ending) {
    Step *step = &shop->steps[shop->step_count++];
    *step = (Step){.build = build};
    strings_add(command, "-o");
    strings_add(command, "%s%s", build_names[build], ending);
    toolchain_start(&step->process, shop->grading, command, shop->folder, false);
    strings_free(command);
}

static void start_compile(Workshop *shop, Build build) {
    StringList command = toolchain_compile(shop->grading, build);
    strings_add(&command, "%s", shop->grading->files->file_name);
    start_step(shop, build, &command, build == BUILD_DEBUG ? ".ptx" : ".o");
}

static bool add_driver(Workshop *shop, Build build, StringList *command) {
    Text error = {0};
    char *driver = build_cache_driver(shop->grading, build, &error);
    if (driver == NULL)
        grading_abandon(shop->grading, CAUSE_GRADER, "the chapter's driver does not build",
                        text_chars(&error));
    bool added = driver != NULL && bring(shop, driver, file_name(driver));
    if (added)
        strings_add(command, "%s", file_name(driver));
    text_free(&error);
    free(driver);
    return added;
}

static bool start_link(Workshop *shop, Build build) {
    const ChapterFiles *files = shop->grading->files;
    StringList command = toolchain_link(shop->grading, build);
    StringList libraries = toolchain_libraries(shop->grading, build);
    strings_add(&command, "%s.o", build_names[build == BUILD_GPU ? BUILD_SIMULATED : build]);
    bool ready = files->driver == NULL || add_driver(shop, build, &command);
    for (size_t i = 0; i < libraries.count && ready; i++) {
        char *library = text_format("%s/build/lib/%s", files->root, libraries.items[i]);
        ready = bring(shop, library, libraries.items[i]);
        strings_add(&command, "%s", libraries.items[i]);
        free(library);
    }
    toolchain_end_link(&command, build);
    if (ready)
        start_step(shop, build, &command, "");
    strings_free(&command);
    strings_free(&libraries);
    return ready;
}

static void report_failed_step(Grading *grading, const Step *step, bool first) {
    const char *output = text_chars(&step->output);
    if (step->code == LAUNCH_FAILED) {
        grading_abandon(grading, CAUSE_MACHINE, "the compiler could not be run", output);
    } else if (step->code == TOOLCHAIN_OVER_LIMIT) {
        Finding finding = {.kind = "compile-limit",
                           .summary =
                               "the compiler was stopped: it took too long or grew too large",
                           .advice = "It may have a minute of CPU time and 2 GB. Look for a huge "
                                     "initialised array, a huge\nunrolled loop, or an #include of "
                                     "something that is not a header."};
        verdict_add(grading->verdict, CRITERION_OUTPUT, &finding);
    } else if (first || step->build == BUILD_DEBUG || step->build == BUILD_GPU) {
        diagnostics_report_failure(grading, output);
    } else {
        // The plain build worked, so the code is C; it is the checking build that cannot take it.
        Finding finding = {.severity = SEVERITY_UNSUPPORTED,
                           .kind = "unsupported",
                           .summary = "the file uses something that the checks do not cover",
                           .advice = output};
        verdict_add(grading->verdict, CRITERION_SAFETY, &finding);
    }
}

// Whether a program that has nothing wrong with it can be built with the sanitizers.
static bool sanitizers_build(const Workshop *shop) {
    static const char canary[] = "int main(void) { return 0; }\n";
    char *path = text_format("%s/canary.c", shop->folder);
    StringList command = toolchain_link(shop->grading, BUILD_SANITIZED);
    strings_split(&command, "canary.c -o canary");
    Step step = {0};
    file_write(path, canary, strlen(canary));
    toolchain_start(&step.process, shop->grading, &command, shop->folder, false);
    bool built = toolchain_finish(&step.process, &step.output) == 0;
    text_free(&step.output);
    strings_free(&command);
    free(path);
    return built;
}

static void note_missing_sanitizers(Verdict *verdict) {
    Finding note = {.severity = SEVERITY_NOTE,
                    .kind = "not-checked",
                    .summary = "stray accesses were not checked: this gcc has no sanitizers",
                    .advice = "`make doctor` says how to install them."};
    verdict_add(verdict, CRITERION_SAFETY, &note);
}

// Waits for every step, and sets `worked` for each build. Returns whether grading can go on.
static bool finish_steps(Workshop *shop, bool linking, bool *worked) {
    Grading *grading = shop->grading;
    bool going = true;
    for (int i = 0; i < shop->step_count; i++) {
        Step *step = &shop->steps[i];
        step->code = going ? toolchain_finish(&step->process, &step->output) : 1;
        process_free(&step->process);
        worked[step->build] = step->code == 0;
        if (step->code == 0 && i == 0 && !linking)
            diagnostics_report_success(grading, text_chars(&step->output));
        else if (step->code != 0 && going && step->build == BUILD_SANITIZED &&
                 !sanitizers_build(shop))
            note_missing_sanitizers(grading->verdict);
        else if (step->code != 0 && going)
            report_failed_step(grading, step, i == 0);
        going = !verdict_failed(grading->verdict, CRITERION_OUTPUT) && !grading_abandoned(grading);
        text_free(&step->output);
    }
    shop->step_count = 0;
    return going;
}

static bool build_all(Workshop *shop) {
    Grading *grading = shop->grading;
    bool compiled[BUILDS] = {false}, linked[BUILDS] = {false}, going = true;
    Build first = grading->files->cuda ? BUILD_SIMULATED : BUILD_NATIVE;
    Build last = grading->files->cuda ? BUILD_DEBUG : BUILD_SANITIZED;
    for (Build build = first; build <= last; build++)
        start_compile(shop, build);
    // nvcc takes seconds over a driver. gcc takes too little to gain by this.
    pid_t helper = grading->files->cuda && grading->files->driver != NULL
                       ? build_cache_prefetch(grading, "driver", first)
                       : -1;
    going = finish_steps(shop, false, compiled);
    build_cache_await(helper);
    if (!going)
        return false;
    compiled[BUILD_GPU] = grading->gpu.usable;
    for (Build build = first; build < BUILDS && going; build++)
        if (compiled[build] && build != BUILD_DEBUG)
            going = start_link(shop, build);
    going = finish_steps(shop, true, linked) && going;
    for (Build build = first; build < BUILDS; build++)
        if (linked[build] || (build == BUILD_DEBUG && compiled[build]))
            grading->programs[build] = text_format(
                "%s/%s", shop->folder, build_names[build == BUILD_DEBUG ? BUILD_SIMULATED : build]);
    grading->debug_ptx = text_format("%s/%s.ptx", shop->folder, build_names[BUILD_DEBUG]);
    return going;
}

bool compile_submission(Grading *grading, size_t source_bytes) {
    Workshop shop = {.grading = grading, .folder = text_format("%s/build", grading->folder)};
    bool built = bring_sources(&shop, source_bytes) && build_all(&shop);
    free(shop.folder);
    return built;
}
