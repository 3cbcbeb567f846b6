// The kernel alone, beside a device-to-device copy. vector_add itself is mostly copies from the
// host.
#include "tests/bench/peers/peer.cuh"

__global__ void add_kernel(const float *a, const float *b, float *c, int n);

// The launch that the solution makes.
#ifdef PEER_FASTER
enum { BLOCK_THREADS = 256, THREAD_ELEMENTS = 4 };
#else
enum { BLOCK_THREADS = 256, THREAD_ELEMENTS = 1 };
#endif
enum { COUNT = 1 << 28 };

static float *a, *b, *ours, *theirs;

static __global__ void add_in_place(float *sums, const float *more) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[i] += more[i];
}

static void run_ours(void *) {
    add_kernel<<<COUNT / (BLOCK_THREADS * THREAD_ELEMENTS), BLOCK_THREADS>>>(a, b, ours, COUNT);
}

static void run_peer(void *) {
    DEMO_CHECK(cudaMemcpyAsync(theirs, a, COUNT * sizeof(float), cudaMemcpyDeviceToDevice));
}

int main(void) {
    peer_require_gpu();
    a = peer_random_floats(COUNT, 1, -1, 1);
    b = peer_random_floats(COUNT, 2, -1, 1);
    ours = peer_random_floats(COUNT, 3, -1, 1);
    theirs = peer_random_floats(COUNT, 4, -1, 1);
    PeerCase test = {"add, 2^28 floats",
                     "device-to-device copy",
                     run_ours,
                     run_peer,
                     12.0 * COUNT,
                     8.0 * COUNT,
                     "GB/s",
                     95};
    peer_compare(test, NULL);
    add_in_place<<<COUNT / 256, 256>>>(theirs, b);
    return !peer_outputs_agree(ours, theirs, COUNT, 0, 0);
}
