// The entry points for libFuzzer: see book/appendix-simulator.md. Run it from the top of the tree.
#include "tests/sim/request_fuzz/fake_client.h"

int LLVMFuzzerInitialize(void) {
    fake_client_set_up("build/request-fuzz/kernels.o");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fake_client_run(data, size, &(FuzzCounts){0});
    return 0;
}
