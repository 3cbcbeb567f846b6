// Chapter 26 beside CUB, on 2^28 floats.
#include <cub/device/device_reduce.cuh>

#include "tests/bench/peers/peer.cuh"
#include "warp_reduction.h"

enum { COUNT = 1 << 28 };

static float *values, *partials, *our_total, *their_total;
static size_t room_bytes;

static void ours(void *) {
    DEMO_CHECK(reduce_sum(values, COUNT, partials, our_total));
}

// With no room, CUB only says how much it needs.
static void theirs(void *room) {
    DEMO_CHECK(cub::DeviceReduce::Sum(room, room_bytes, values, their_total, (int)COUNT));
}

int main(void) {
    peer_require_gpu();
    values = peer_random_floats(COUNT, 1, 0, 1);
    partials = peer_random_floats(MOST_PARTIALS, 2, 0, 1);
    our_total = peer_random_floats(1, 3, 0, 1);
    their_total = peer_random_floats(1, 4, 0, 1);
    theirs(NULL);
    void *room = demo_device_array(NULL, room_bytes);
    peer_compare(
        {"sum of 2^28 floats", "cub::DeviceReduce", ours, theirs, 4.0 * COUNT, 0, "GB/s", 97},
        room);
    return !peer_outputs_agree(our_total, their_total, 1, 0, 1e-5f);
}
