// The last error, and calls that the simulator lacks.
#pragma once

// Has the server report that it does not support `what`. Returns a cudaError_t.
int errors_unsupported(const char *what);
