// Usage: mutate-ptx FILE FIRST_SEED LAST_SEED
// For each seed, mutates the PTX in FILE and runs the result. Seed 0 leaves the text unchanged.
// With a single seed, the mutated text is printed first.
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "tests/sim/ptx_fuzz/mutate.h"
#include "tests/sim/ptx_fuzz/run_ptx.h"

static long seed; // A global, because the callback below takes no argument.

static void name_the_seed(void) {
    printf("crashed at seed %ld\n", seed);
    fflush(stdout);
}

// The two sanitizers are separate libraries. This way both end in name_the_seed.
const char *__ubsan_default_options(void) {
    return "abort_on_error=1:print_stacktrace=1";
}

const char *__asan_default_options(void) {
    return "handle_abort=1";
}

static PtxOutcome try_seed(const char *original, bool is_shown) {
    Text text = {0};
    text_add_bytes(&text, original, strlen(original));
    if (seed != 0)
        mutate_ptx(&text, &(Random){seed});
    if (is_shown) {
        puts(text.chars);
        fflush(stdout);
    }
    PtxOutcome outcome = run_ptx(text.chars, text.length);
    text_free(&text);
    return outcome;
}

int main(int argc, char **argv) {
    char *original = argc == 4 ? file_read(argv[1], 64 << 20, NULL) : NULL;
    if (original == NULL) {
        fputs("usage: mutate-ptx FILE FIRST_SEED LAST_SEED\n", stderr);
        return 2;
    }
    __sanitizer_set_death_callback(name_the_seed);
    long first = strtol(argv[2], NULL, 10), last = strtol(argv[3], NULL, 10);
    long counts[PTX_OUTCOMES] = {0};
    for (seed = first; seed <= last; seed++)
        counts[try_seed(original, first == last)]++;
    printf("rejected %ld, faulted %ld, finished %ld\n", counts[PTX_REJECTED], counts[PTX_FAULTED],
           counts[PTX_FINISHED]);
    free(original);
    return 0;
}
