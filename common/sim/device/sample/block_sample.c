#include "common/sim/device/sample/block_sample.h"

#include "common/base/memory.h"
#include "common/base/random.h"

static void add_block(BlockSample *sample, uint64_t number) {
    for (int i = 0; i < sample->count; i++)
        if (sample->numbers[i] == number)
            return;
    sample->numbers[sample->count++] = number;
}

BlockSample block_sample_of(Dim3 grid) {
    uint64_t total = dim3_count(grid), plane = (uint64_t)grid.x * grid.y;
    // The last and first blocks, the one before the last, the other corners, and the middle.
    const uint64_t chosen[] = {total - 1,      0,         total - 2, grid.x - 1,
                               plane - grid.x, plane - 1, total / 2};
    BlockSample sample = {0};
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (chosen[i] < total)
            add_block(&sample, chosen[i]);
    Random random = {total};
    while (sample.count < SAMPLE_MOST_BLOCKS && (uint64_t)sample.count < total)
        add_block(&sample, random_next(&random) % total);
    return sample;
}
