// With this folder in CPATH, math.h declares the two functions that glibc 2.42 added. The headers
// of CUDA 13.0 and older declare them differently.
#include_next <math.h>
#ifdef __cplusplus
extern "C" double rsqrt(double) noexcept(true);
extern "C" float rsqrtf(float) noexcept(true);
#endif
