// CUDA's runtime as on a machine with no device: every call fails. A CUDA file is linked with this
// when the OpenMP probe runs its host code, because the probe cannot follow the simulator's client.
// This file must not see the functions' declarations.

enum { ERROR_NO_DEVICE = 100 }; // cudaErrorNoDevice

#define CUDA_ERROR(name)
#define CUDA_FUNCTION(name)                                                                        \
    int name(void) {                                                                               \
        return ERROR_NO_DEVICE;                                                                    \
    }
// These two return text, so the list's definitions get other names.
#define cudaGetErrorName unused_error_name
#define cudaGetErrorString unused_error_string
#include "build/obj/cuda-names.inc"
#undef cudaGetErrorName
#undef cudaGetErrorString

const char *cudaGetErrorName(void) {
    return "cudaErrorNoDevice";
}

const char *cudaGetErrorString(void) {
    return "no CUDA-capable device is detected";
}

// nvcc adds the calls to these.
// NOLINTBEGIN(bugprone-reserved-identifier)
CUDA_FUNCTION(__cudaGetKernel)
CUDA_FUNCTION(__cudaInitModule)
CUDA_FUNCTION(__cudaLaunchKernel)
CUDA_FUNCTION(__cudaPopCallConfiguration)
CUDA_FUNCTION(__cudaPushCallConfiguration)
CUDA_FUNCTION(__cudaRegisterFatBinary)
CUDA_FUNCTION(__cudaRegisterFatBinaryEnd)
CUDA_FUNCTION(__cudaRegisterFunction)
CUDA_FUNCTION(__cudaRegisterManagedVar)
CUDA_FUNCTION(__cudaRegisterVar)
CUDA_FUNCTION(__cudaUnregisterFatBinary)
// NOLINTEND(bugprone-reserved-identifier)
