// What the driver calls. README.md gives the task.
// All arrays are in host memory. Each function returns cudaSuccess, or the first error.
#pragma once

#include <cuda_runtime.h>

enum { HOURS = 24 };

// Sets changes[i] = readings[i + 1] - readings[i], for each i below n - 1.
cudaError_t find_changes(const int *readings, int *changes, int n);

// There are HOURS readings for each day, one day after another. Sums each day's.
cudaError_t total_days(const int *readings, int *totals, int days);

// Puts the readings in the opposite order.
cudaError_t reverse(int *readings, int n);

// Lowers to `limit` each reading that is above it.
cudaError_t clamp(int *readings, int n, int limit);
