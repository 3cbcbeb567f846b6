// What the driver calls. README.md gives the task.
#pragma once

// The filter reaches RADIUS pixels each way, so it is SPAN pixels across.
enum { RADIUS = 3, SPAN = 2 * RADIUS + 1 };

// Sets each pixel of out to the weighted sum of the SPAN x SPAN pixels around it in `in`. Pixels
// beyond an edge count as the nearest one inside. All three arrays are in device memory.
void convolve(const float *in, float *out, int width, int height, const float *weights);
