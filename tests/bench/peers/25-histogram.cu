// Chapter 25 beside CUB, on 2^30 random bytes.
#include <cub/device/device_histogram.cuh>

#include "histogram.h"
#include "tests/bench/peers/peer.cuh"

enum { COUNT = 1 << 30 };

static unsigned char *bytes;
static unsigned *our_bins, *their_bins;
static size_t room_bytes;

static void ours(void *) {
    DEMO_CHECK(histogram(bytes, COUNT, our_bins));
}

// With no room, CUB only says how much it needs.
static void theirs(void *room) {
    DEMO_CHECK(cub::DeviceHistogram::HistogramEven(room, room_bytes, bytes, their_bins,
                                                   (int)BINS + 1, 0, (int)BINS, (int)COUNT));
}

int main(void) {
    peer_require_gpu();
    bytes = (unsigned char *)peer_random_words(COUNT / 4, 1);
    our_bins = peer_random_words(BINS, 2);
    their_bins = peer_random_words(BINS, 3);
    theirs(NULL);
    void *room = demo_device_array(NULL, room_bytes);
    peer_compare(
        {"histogram of 2^30 bytes", "cub::DeviceHistogram", ours, theirs, COUNT, 0, "GB/s", 95},
        room);
    return !peer_outputs_agree(our_bins, their_bins, BINS, 0, 0);
}
