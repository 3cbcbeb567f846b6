// What the driver calls. README.md gives the task.
#pragma once

// Sets c (rows x columns) to the product of a (rows x inner) and b (inner x columns). All three are
// stored row by row. `tile` is the side of a square that is known to fit in the cache.
void multiply(const float *a, const float *b, float *c, long rows, long inner, long columns,
              long tile);
