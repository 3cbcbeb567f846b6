#include "common/sim/checks/order/vector_clock.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

enum { DIGIT_BITS = 3, BRANCHES = 1 << DIGIT_BITS };

struct Knowledge {
    int holders;
    int height; // 0 for a leaf, which has times instead of children.
    union {
        Knowledge *children[BRANCHES];
        Time times[BRANCHES];
    };
};

static int digit(uint64_t key, int height) {
    return (key >> (height * DIGIT_BITS)) % BRANCHES;
}

int knowledge_height(uint64_t largest_key) {
    int height = 0;
    while ((largest_key >>= DIGIT_BITS) != 0)
        height++;
    return height;
}

Time knowledge_get(const Knowledge *knowledge, uint64_t key) {
    while (knowledge != NULL && knowledge->height > 0)
        knowledge = knowledge->children[digit(key, knowledge->height)];
    return knowledge != NULL ? knowledge->times[digit(key, 0)] : 0;
}

static Knowledge *hold(Knowledge *node) {
    if (node != NULL)
        node->holders++;
    return node;
}

static void drop_children(Knowledge *node) {
    for (int i = 0; node->height > 0 && i < BRANCHES; i++)
        if (node->children[i] != NULL)
            knowledge_drop(&node->children[i]);
}

void knowledge_drop(Knowledge **knowledge) {
    Knowledge *node = *knowledge;
    *knowledge = NULL;
    if (node == NULL || --node->holders > 0)
        return;
    drop_children(node);
    free(node);
}

// A node with the same contents that nobody else holds, and so may be changed.
static Knowledge *own(Knowledge *node, int height) {
    if (node != NULL && node->holders == 1)
        return node;
    Knowledge *copy = memory_new(1, sizeof *copy);
    if (node != NULL) {
        *copy = *node;
        node->holders--;
    }
    copy->holders = 1;
    copy->height = height;
    for (int i = 0; height > 0 && i < BRANCHES; i++)
        hold(copy->children[i]);
    return copy;
}

void knowledge_add(Knowledge **knowledge, int height, uint64_t key, Time time) {
    if (knowledge_get(*knowledge, key) >= time)
        return;
    for (; height > 0; height--) {
        *knowledge = own(*knowledge, height);
        knowledge = &(*knowledge)->children[digit(key, height)];
    }
    *knowledge = own(*knowledge, 0);
    (*knowledge)->times[digit(key, 0)] = time;
}

static bool has_same_contents(const Knowledge *a, const Knowledge *b) {
    return memcmp(a->times, b->times, sizeof a->times) == 0;
}

// Gives back `a` or `b` itself wherever it can: shared nodes are what make the next merge quick.
static Knowledge *merged(Knowledge *a, Knowledge *b) {
    if (a == b || a == NULL || b == NULL)
        return hold(a != NULL ? a : b);
    Knowledge both = {.holders = 1, .height = a->height};
    for (int i = 0; i < BRANCHES; i++) {
        if (both.height > 0)
            both.children[i] = merged(a->children[i], b->children[i]);
        else
            both.times[i] = a->times[i] > b->times[i] ? a->times[i] : b->times[i];
    }
    Knowledge *same = has_same_contents(&both, b) ? b : has_same_contents(&both, a) ? a : NULL;
    if (same != NULL) {
        drop_children(&both);
        return hold(same);
    }
    Knowledge *node = memory_new(1, sizeof *node);
    *node = both;
    return node;
}

void knowledge_merge(Knowledge **knowledge, Knowledge *other) {
    if (other == NULL || other == *knowledge)
        return;
    Knowledge *both = merged(*knowledge, other);
    knowledge_drop(knowledge);
    *knowledge = both;
}
