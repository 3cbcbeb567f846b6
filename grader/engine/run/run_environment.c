#include "grader/engine/run/run_environment.h"

#include <string.h>

void run_environment_add(StringList *environment, const Platform *platform, const Build *build,
                         RunPurpose purpose, const char *source_name, int threads) {
    strings_add(environment, "WORKBOOK_EVIDENCE=%d", EVIDENCE_DESCRIPTOR);
    strings_add(environment, "WORKBOOK_SOURCE=%s", source_name);
    strings_add(environment, "OMP_NUM_THREADS=%d", threads);
    strings_add(environment, "OMP_WAIT_POLICY=passive"); // A thread that spins would look busy.
    if (build->add_environment != NULL)
        build->add_environment(environment, platform, purpose);
}

void run_environment_drop_repeats(StringList *environment) {
    StringList kept = {0};
    for (size_t i = 0; i < environment->count; i++) {
        const char *setting = environment->items[i];
        bool is_repeat = false;
        for (size_t j = 0; j < kept.count; j++)
            is_repeat |= strncmp(kept.items[j], setting, strcspn(setting, "=") + 1) == 0;
        if (!is_repeat)
            strings_add(&kept, "%s", setting);
    }
    strings_free(environment);
    *environment = kept;
}
