#include "grader/engine/core/platform.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/memory.h"
#include "common/sim/model/hardware/device_profile.h"

static const char *const compiler_variables[] = {"LIBRARY_PATH",   "CPATH",
                                                 "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                                 "NVCC_CCBIN",     "NVCC_PREPEND_FLAGS"};
static const char *const other_variables[] = {"PATH", "LD_LIBRARY_PATH", "CCACHE_DIR",
                                              "CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES"};

bool device_is(const char *device, const char *name) {
    return strcmp(device != NULL ? device : "auto", name) == 0;
}

bool device_is_known(const char *device) {
    return device_is(device, "auto") || device_is(device, "gpu") || device_is(device, "sim") ||
           device_profile_find(device) != NULL;
}

static void add_variables(StringList *environment, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (getenv(names[i]) != NULL)
            strings_add(environment, "%s=%s", names[i], getenv(names[i]));
}

StringList platform_environment(const char *temporary_folder) {
    StringList environment = {0};
    add_variables(&environment, other_variables, COUNT_OF(other_variables));
    add_variables(&environment, compiler_variables, COUNT_OF(compiler_variables));
    strings_add(&environment, "LC_ALL=C"); // We recognise the compiler's messages in English.
    strings_add(&environment, "TMPDIR=%s", temporary_folder);
    return environment;
}

uint64_t platform_hash_compilers(uint64_t hash, const Platform *platform) {
    hash = hash_string(hash, platform->gcc.description);
    hash = hash_string(hash, platform->nvcc.description);
    hash = hash_string(hash, gnu_get_libc_version());
    for (size_t i = 0; i < COUNT_OF(compiler_variables); i++)
        hash = hash_string(hash, getenv(compiler_variables[i]));
    return hash;
}

void platform_close(Platform *platform) {
    if (platform->scratch != NULL)
        folder_remove(platform->scratch);
    free(platform->scratch);
    compiler_free(&platform->gcc);
    compiler_free(&platform->nvcc);
    *platform = (Platform){0};
}
