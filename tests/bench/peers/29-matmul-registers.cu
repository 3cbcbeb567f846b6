// The matrix multiply beside cublasSgemm, whose default mode does not use TF32.
// Links: -lcublas
#include <cublas_v2.h>

#include "matmul_registers.h"
#include "tests/bench/peers/peer.cuh"

enum { SIDE = 4096, CELLS = SIDE * SIDE };

static cublasHandle_t cublas;
static float *a, *b, *ours, *theirs;

static void run_ours(void *) {
    matmul(a, b, ours, SIDE, SIDE, SIDE);
}

// cuBLAS stores matrices column after column, so it sees ours transposed: hence b before a.
static void run_peer(void *) {
    float one = 1, zero = 0;
    PEER_CHECK(cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, b, SIDE, a,
                           SIDE, &zero, theirs, SIDE));
}

int main(void) {
    peer_require_gpu();
    PEER_CHECK(cublasCreate(&cublas));
    a = peer_random_floats(CELLS, 1, -1, 1);
    b = peer_random_floats(CELLS, 2, -1, 1);
    ours = peer_random_floats(CELLS, 3, -1, 1);
    theirs = peer_random_floats(CELLS, 4, -1, 1);
    PeerCase test = {"multiply, 4096 x 4096",
                     "cublasSgemm",
                     run_ours,
                     run_peer,
                     2.0 * SIDE * CELLS,
                     0,
                     "GFLOP/s",
                     85};
    peer_compare(test, NULL);
    // Sums reach about 100, where a float's step is 1e-5, and 4096 roundings add up to some tens of
    // steps. TF32 would be out by 1e-2, and a lost term by far more.
    return !peer_outputs_agree(ours, theirs, CELLS, 2e-3f, 0);
}
