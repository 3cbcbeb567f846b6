#include "grader/engine/build/toolchain.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/openmp/flags.h"
#include "common/sim/flags.h"

#define SANITIZERS "-fsanitize=address,undefined -fno-sanitize-recover=all"

static const Limits compiler_limits = {.cpu_seconds = 60,
                                       .idle_seconds = 10,
                                       .wall_seconds = 900,
                                       .memory_bytes = 2e9,
                                       .printed_bytes = 1 << 20};

static void add_cuda_flags(StringList *command, const Grading *grading, Build build) {
    strings_add(command, "%s", grading->nvcc);
    if (build == BUILD_DEBUG) {
        strings_split(command, "-ptx -G -w -arch=sm_75");
        return;
    }
    strings_split(command, "-c -O2 -g -lineinfo -no-compress -Xptxas -v -diag-suppress 177,550 "
                           "-Xcompiler -fno-optimize-sibling-calls,-gdwarf-4");
    // Whatever the GPU, its code comes from the very PTX that the simulator checks.
    strings_add(command, "-gencode=arch=compute_75,code=compute_75");
    strings_add(command, "-gencode=arch=compute_75,code=sm_75");
    if (grading->gpu.usable && grading->gpu.architecture != 75)
        strings_add(command, "-gencode=arch=compute_75,code=sm_%d", grading->gpu.architecture);
}

StringList toolchain_compile(const Grading *grading, Build build) {
    StringList command = {0};
    if (grading->files->cuda)
        add_cuda_flags(&command, grading, build);
    else if (build == BUILD_PROBED)
        strings_split(&command, "gcc -c -w " PROBE_COMPILE_FLAGS);
    else if (build == BUILD_SANITIZED)
        strings_split(&command, "gcc -c -w -O0 -g -fopenmp " SANITIZERS);
    else // Aligned, so that a loop's speed does not depend on where the linker happens to put it.
        strings_split(&command, "gcc -c -O2 -g -fopenmp -Wall -Wno-unused -falign-functions=64 "
                                "-falign-loops=64");
    strings_split(&command, grading->chapter->flags);
    return command;
}

StringList toolchain_link(const Grading *grading, Build build) {
    StringList command = {0};
    if (build == BUILD_GPU) {
        strings_add(&command, "%s", grading->nvcc);
        strings_split(&command, "--no-device-link -arch=sm_75");
    } else if (build == BUILD_SIMULATED) {
        strings_split(&command, "g++ " SIM_LINK_FLAGS);
    } else if (build == BUILD_PROBED) {
        strings_split(&command, "gcc " PROBE_LINK_FLAGS);
    } else {
        strings_split(&command,
                      build == BUILD_SANITIZED ? "gcc -fopenmp " SANITIZERS : "gcc -fopenmp");
    }
    return command;
}

StringList toolchain_libraries(const Grading *grading, Build build) {
    StringList names = {0};
    strings_add(&names, "crash.o");
    if (grading->files->driver != NULL)
        strings_add(&names, "harness-%s.o", grading->files->cuda ? "cuda" : "openmp");
    if (build == BUILD_PROBED)
        strings_add(&names, "libprobe.a");
    if (build == BUILD_SIMULATED)
        strings_add(&names, "libsim.a");
    return names;
}

void toolchain_end_link(StringList *command, Build build) {
    // The harness has an idle observer of its own, so nothing else might pull the real one in.
    if (build == BUILD_SIMULATED)
        strings_split(command, "-Wl,--undefined=cudaMalloc");
    strings_split(command, "-lm -lpthread");
}

StringList toolchain_environment(const char *temporary_folder) {
    static const char *const kept[] = {
        "PATH",           "LD_LIBRARY_PATH",    "LIBRARY_PATH",        "CPATH",
        "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "NVCC_CCBIN",          "NVCC_PREPEND_FLAGS",
        "CCACHE_DIR",     "CUDA_DEVICE_ORDER",  "CUDA_VISIBLE_DEVICES"};
    StringList environment = {0};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (getenv(kept[i]) != NULL)
            strings_add(&environment, "%s=%s", kept[i], getenv(kept[i]));
    strings_add(&environment, "LC_ALL=C"); // We recognise the compiler's messages in English.
    strings_add(&environment, "TMPDIR=%s", temporary_folder);
    return environment;
}

void toolchain_start(Process *process, const Grading *grading, const StringList *command,
                     const char *folder, bool trusted) {
    StringList environment = toolchain_environment(trusted ? grading->folder : ".");
    Launch launch = {
        .command = command, .environment = &environment, .folder = folder, .compiles = true};
    process_start(process, &launch, trusted ? NULL : grading->options->launcher,
                  grading->options->context);
    strings_free(&environment);
}

int toolchain_finish(Process *process, Text *output) {
    ProcessStatus ending = process_wait(process, &compiler_limits, NULL, 0);
    text_add(output, "%s%s", text_chars(&process->streams[STREAM_OUTPUT]),
             text_chars(&process->streams[STREAM_ERRORS]));
    bool machine = ending == PROCESS_STARVED || process_was_interrupted(process, ending);
    int code = ending == PROCESS_EXITED ? process->code
               : machine                ? LAUNCH_FAILED
                                        : TOOLCHAIN_OVER_LIMIT;
    process_free(process);
    return code;
}

char *toolchain_version(const Grading *grading) {
    if (!grading->files->cuda)
        return text_copy("gcc " __VERSION__); // The workbook is built by the gcc that it uses.
    char *path = text_format("%s/build/nvcc-path", grading->files->root);
    char *record = file_read(path, 1 << 16, NULL);
    const char *number = record != NULL ? strstr(record, "Build cuda_") : NULL;
    number = number != NULL ? number + strlen("Build cuda_") : "";
    char *version =
        text_format("nvcc %.*s", (int)strcspn(number, "r/\n") - (*number != '\0'), number);
    free(record);
    free(path);
    return version;
}
