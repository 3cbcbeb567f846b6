// Chapter 27 beside CUB, on 2^28 words. Both rates count one read and one write of each.
#include <cub/device/device_scan.cuh>

#include "scan.h"
#include "tests/bench/peers/peer.cuh"

enum { COUNT = 1 << 28 };
#ifdef PEER_FASTER
enum { TARGET = 90 };
#else
enum { TARGET = 75 }; // The reference reads everything twice.
#endif

static unsigned *in, *scratch, *our_out, *their_out;
static size_t room_bytes;

static void ours(void *) {
    DEMO_CHECK(scan(in, our_out, COUNT, scratch));
}

// With no room, CUB only says how much it needs.
static void theirs(void *room) {
    DEMO_CHECK(cub::DeviceScan::ExclusiveSum(room, room_bytes, in, their_out, (int)COUNT));
}

int main(void) {
    peer_require_gpu();
    in = peer_random_words(COUNT, 1);
    scratch = peer_random_words(scan_scratch_count(COUNT), 2);
    our_out = peer_random_words(COUNT, 3);
    their_out = peer_random_words(COUNT, 4);
    theirs(NULL);
    void *room = demo_device_array(NULL, room_bytes);
    peer_compare(
        {"scan of 2^28 words", "cub::DeviceScan", ours, theirs, 8.0 * COUNT, 0, "GB/s", TARGET},
        room);
    return !peer_outputs_agree(our_out, their_out, COUNT, 0, 0);
}
