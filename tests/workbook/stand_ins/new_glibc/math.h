// Stands in for the math.h of glibc 2.42, whose rsqrt conflicts with the one in CUDA 13.0's
// headers.
#pragma GCC system_header
#include_next <math.h>

#ifdef __cplusplus
extern "C" double rsqrt(double) noexcept(true);
extern "C" float rsqrtf(float) noexcept(true);
#endif
