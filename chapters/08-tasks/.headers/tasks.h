// What the driver calls. README.md gives the task.
#pragma once

// Sorts n values into ascending order. `scratch` has room for n more. A piece of `cutoff` values or
// fewer is not worth splitting into tasks.
void merge_sort(int *values, int *scratch, long n, long cutoff);
