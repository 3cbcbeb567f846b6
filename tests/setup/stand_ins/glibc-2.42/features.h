// Newer CUDA headers adapt to glibc by its version, so the stand-in must report 2.42 too.
#include_next <features.h>
#if __GLIBC_MINOR__ < 42
#undef __GLIBC_MINOR__
#define __GLIBC_MINOR__ 42
#endif
