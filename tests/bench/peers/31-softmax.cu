// Chapter 31 beside a copy of the same 2^28 floats. A copy has no answer to compare with, so a
// simple kernel that sums in doubles gives one.
#include "softmax.h"
#include "tests/bench/peers/peer.cuh"

enum { ROWS = 1 << 16, COLUMNS = 1 << 12, COUNT = ROWS * COLUMNS };

static float *in, *our_out, *their_out;

static void ours(void *) {
    DEMO_CHECK(softmax(in, our_out, ROWS, COLUMNS));
}

static void theirs(void *) {
    DEMO_CHECK(cudaMemcpy(their_out, in, COUNT * sizeof *in, cudaMemcpyDeviceToDevice));
}

// A thread for each row. The scores are too small to overflow.
static __global__ void simple_softmax(float *scores) {
    scores += (blockIdx.x * blockDim.x + threadIdx.x) * COLUMNS;
    double sum = 0;
    for (int column = 0; column < COLUMNS; column++)
        sum += expf(scores[column]);
    for (int column = 0; column < COLUMNS; column++)
        scores[column] = expf(scores[column]) / (float)sum;
}

int main(void) {
    peer_require_gpu();
    in = peer_random_floats(COUNT, 1, -4, 4);
    our_out = peer_random_floats(COUNT, 2, 0, 1);
    their_out = peer_random_floats(COUNT, 3, 0, 1);
    peer_compare({"softmax of 65536 x 4096", "a device-to-device copy", ours, theirs, 8.0 * COUNT,
                  0, "GB/s", 85},
                 NULL);
    simple_softmax<<<ROWS / 256, 256>>>(their_out);
    return !peer_outputs_agree(our_out, their_out, COUNT, 0, 1e-5f);
}
