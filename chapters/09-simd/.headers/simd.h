// What the driver calls. README.md gives the task.
#pragma once

// a[0] * b[0] + a[1] * b[1] + ... for n terms, added in any order.
float dot_product(const float *a, const float *b, long n);
