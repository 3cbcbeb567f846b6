// What the driver calls. README.md gives the task.
#pragma once

// Sets out (columns x rows) to the transpose of in (rows x columns). Both are in device memory, row
// after row.
void transpose(const float *in, float *out, int rows, int columns);
