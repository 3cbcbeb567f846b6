// Graded cases that make the harness's calls rightly and wrongly. Usage: cases CASE
// The arrays are `out`, on the device, and `pinned`. Each holds 64 ints.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern "C" {
#include "common/harness/protocol.h"
#include "common/sim/client/api/graded_case.h"
}

enum { N = 64 };
static void *arrays[CALL_MOST_ARRAYS];

__global__ void fill(void *items) {
    ((int *)items)[threadIdx.x] = 7;
}

static void run(bool waits_and_frees) {
    void *scratch;
    device_server_get_arrays(arrays, CALL_MOST_ARRAYS);
    cudaMalloc(&scratch, 4);   // leaked
    fill<<<1, N>>>(arrays[1]); // unwaited
    if (waits_and_frees)
        cudaFree(scratch);
    device_server_case_returned();
    printf("%d", ((int *)arrays[1])[4]);
}

static void tidy(void) {
    run(true);
}

static void untidy(void) {
    run(false);
}

static void work_before_arrays(void) {
    void *scratch;
    cudaMalloc(&scratch, N * sizeof(int));
    fill<<<1, N>>>(scratch);
    cudaFree(scratch);
    run(true);
}

static void work_after_return(void) {
    device_server_get_arrays(arrays, CALL_MOST_ARRAYS);
    device_server_case_returned();
    fill<<<1, N>>>(arrays[0]);
    printf("%s", cudaGetErrorName(cudaGetLastError()));
}

static void ask_twice(void) {
    device_server_get_arrays(arrays, CALL_MOST_ARRAYS);
    fill<<<1, N>>>(arrays[0]);
    printf("%d", device_server_get_arrays(arrays, CALL_MOST_ARRAYS) != NULL);
}

static void never_ask(void) {}

static void reset(void) {
    device_server_get_arrays(arrays, CALL_MOST_ARRAYS);
    fill<<<1, N>>>(arrays[0]);
    cudaDeviceReset();
}

static void send_garbage(void) {
    device_server_get_arrays(arrays, CALL_MOST_ARRAYS);
    fill<<<1, N>>>(arrays[0]);
    dprintf(SERVER_DESCRIPTOR, "count\tlaunches\t\t0\t-1\n");
    cudaDeviceSynchronize();
}

#define CASE(name)                                                                                 \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {CASE(tidy),
             CASE(untidy),
             CASE(work_before_arrays),
             CASE(work_after_return),
             CASE(ask_twice),
             CASE(never_ask),
             CASE(reset),
             CASE(send_garbage)};

int main(int count, char **arguments) {
    for (const auto &one : cases)
        if (count == 2 && strcmp(arguments[1], one.name) == 0)
            one.run();
    return 0;
}
