#include "common/sim/checks/order/vector_clock.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

enum { DIGIT_BITS = 3, CHILD_COUNT = 1 << DIGIT_BITS };

struct VectorClock {
    int references;
    int height; // 0 for a leaf, which has times instead of children.
    union {
        VectorClock *children[CHILD_COUNT];
        LogicalTime times[CHILD_COUNT];
    };
};

static int digit(uint64_t key, int height) {
    return (key >> (height * DIGIT_BITS)) % CHILD_COUNT;
}

int vector_clock_height(uint64_t largest_key) {
    int height = 0;
    while ((largest_key >>= DIGIT_BITS) != 0)
        height++;
    return height;
}

LogicalTime vector_clock_get(const VectorClock *clock, uint64_t key) {
    while (clock != NULL && clock->height > 0)
        clock = clock->children[digit(key, clock->height)];
    return clock != NULL ? clock->times[digit(key, 0)] : 0;
}

static VectorClock *retain(VectorClock *node) {
    if (node != NULL)
        node->references++;
    return node;
}

static void release_children(VectorClock *node) {
    for (int i = 0; node->height > 0 && i < CHILD_COUNT; i++)
        if (node->children[i] != NULL)
            vector_clock_release(&node->children[i]);
}

void vector_clock_release(VectorClock **clock) {
    VectorClock *node = *clock;
    *clock = NULL;
    if (node == NULL || --node->references > 0)
        return;
    release_children(node);
    free(node);
}

// Copy on write: returns a node with the same contents and only one reference.
static VectorClock *make_unique(VectorClock *node, int height) {
    if (node != NULL && node->references == 1)
        return node;
    VectorClock *copy = memory_new(1, sizeof *copy);
    if (node != NULL) {
        *copy = *node;
        node->references--;
    }
    copy->references = 1;
    copy->height = height;
    for (int i = 0; height > 0 && i < CHILD_COUNT; i++)
        retain(copy->children[i]);
    return copy;
}

void vector_clock_raise(VectorClock **clock, int height, uint64_t key, LogicalTime time) {
    if (vector_clock_get(*clock, key) >= time)
        return;
    for (; height > 0; height--) {
        *clock = make_unique(*clock, height);
        clock = &(*clock)->children[digit(key, height)];
    }
    *clock = make_unique(*clock, 0);
    (*clock)->times[digit(key, 0)] = time;
}

static bool has_same_contents(const VectorClock *a, const VectorClock *b) {
    return memcmp(a->times, b->times, sizeof a->times) == 0;
}

// Returns `a` or `b` itself if it can, because shared nodes make the next merge fast.
static VectorClock *merged(VectorClock *a, VectorClock *b) {
    if (a == b || a == NULL || b == NULL)
        return retain(a != NULL ? a : b);
    VectorClock both = {.references = 1, .height = a->height};
    for (int i = 0; i < CHILD_COUNT; i++) {
        if (both.height > 0)
            both.children[i] = merged(a->children[i], b->children[i]);
        else
            both.times[i] = a->times[i] > b->times[i] ? a->times[i] : b->times[i];
    }
    VectorClock *same = has_same_contents(&both, b) ? b : has_same_contents(&both, a) ? a : NULL;
    if (same != NULL) {
        release_children(&both);
        return retain(same);
    }
    VectorClock *node = memory_new(1, sizeof *node);
    *node = both;
    return node;
}

void vector_clock_merge(VectorClock **clock, VectorClock *other) {
    if (other == NULL || other == *clock)
        return;
    VectorClock *both = merged(*clock, other);
    vector_clock_release(clock);
    *clock = both;
}
