// What the driver calls. README.md gives the task.
#pragma once

// The area under 4 / (1 + x * x) from 0 to 1, as `steps` strips measured at their middles.
double integrate_pi(long steps);

// The largest of n values. n is at least 1.
float find_largest(const float *values, long n);
