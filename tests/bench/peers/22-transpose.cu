// The transpose beside cublasSgeam.
// Links: -lcublas
#include <cublas_v2.h>

#include "tests/bench/peers/peer.cuh"
#include "transpose.h"

enum { SIDE = 16384, CELLS = SIDE * SIDE };

static cublasHandle_t cublas;
static float *in, *ours, *theirs;

static void run_ours(void *) {
    transpose(in, ours, SIDE, SIDE);
}

// geam adds two scaled matrices. With a scale of 0 it does not read the second.
static void run_peer(void *) {
    float one = 1, zero = 0;
    PEER_CHECK(cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, SIDE, SIDE, &one, in, SIDE, &zero,
                           theirs, SIDE, theirs, SIDE));
}

int main(void) {
    peer_require_gpu();
    PEER_CHECK(cublasCreate(&cublas));
    in = peer_random_floats(CELLS, 1, 1, 2);
    ours = peer_random_floats(CELLS, 2, 1, 2);
    theirs = peer_random_floats(CELLS, 3, 1, 2);
    PeerCase test = {
        "transpose, 16384 x 16384", "cublasSgeam", run_ours, run_peer, 8.0 * CELLS, 0, "GB/s", 95};
    peer_compare(test, NULL);
    return !peer_outputs_agree(ours, theirs, CELLS, 0, 0);
}
