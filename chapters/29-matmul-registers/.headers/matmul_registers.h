// What the driver calls. README.md gives the task.
#pragma once

// Sets c (m x n) to the product of a (m x k) and b (k x n). All three are in device memory, row
// after row, and each starts at a multiple of 16 bytes.
void matmul(const float *a, const float *b, float *c, int m, int n, int k);
