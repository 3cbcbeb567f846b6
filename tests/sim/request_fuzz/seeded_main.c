// Usage: fuzz-requests KERNELS.o FIRST_SEED LAST_SEED
// Runs a session of random requests for each seed. The last seed printed is the one that crashed.
#include <stdio.h>
#include <stdlib.h>

#include "common/base/random.h"
#include "tests/sim/request_fuzz/fake_client.h"

enum { SCRIPT_BYTES = 1000 };

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: fuzz-requests KERNELS.o FIRST_SEED LAST_SEED\n", stderr);
        return 2;
    }
    fake_client_set_up(arguments[1]);
    FuzzCounts counts = {0};
    long last = strtol(arguments[3], NULL, 10);
    for (long seed = strtol(arguments[2], NULL, 10); seed <= last; seed++) {
        fprintf(stderr, "%ld ", seed);
        Random random = {seed};
        uint8_t script[SCRIPT_BYTES];
        for (int i = 0; i < SCRIPT_BYTES; i++)
            script[i] = random_next(&random);
        fake_client_run(script, sizeof script, &counts);
    }
    printf("\nsucceeded %ld, failed %ld, launches %ld, malformed %ld\n", counts.succeeded,
           counts.failed, counts.launches, counts.malformed);
    return 0;
}
