// CUDA's error codes, as a function under test returns them. The grader is built without CUDA's
// headers, so it names only the errors that learners meet.
#pragma once

typedef struct {
    char chars[48];
} CudaErrorName;

// "cudaErrorInvalidValue", or "CUDA error 35".
CudaErrorName cuda_error_name(int error);
