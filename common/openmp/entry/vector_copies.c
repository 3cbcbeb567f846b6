// Copies of CUDA's vector types, in the host code of a CUDA file.
//
// gcc does not instrument a structure that a call takes or returns by value. So the grader compiles
// with -fno-elide-constructors, which makes each copy a call to a C++ constructor or operator=.
// g++ defines those weakly, with no line in the learner's file. These definitions replace them, and
// charge the accesses to the caller's line.
#include "common/openmp/entry/libc_calls.h"

// `member` and `parameter` are parts of the function's mangled name.
#define COPY(type, bytes, member, parameter)                                                       \
    void *_ZN##type##member##E##parameter(void *to, const void *from) {                            \
        return libc_calls_copy(to, from, bytes, CALLER);                                           \
    }

// From a variable, and from a temporary.
#define COPIES(type, bytes, member) COPY(type, bytes, member, RKS_) COPY(type, bytes, member, OS_)

// The two forms of the constructor, and operator=.
#define VECTOR(type, bytes) COPIES(type, bytes, C1) COPIES(type, bytes, C2) COPIES(type, bytes, aS)

// NOLINTBEGIN(bugprone-reserved-identifier)
VECTOR(6float2, 8)
VECTOR(6float3, 12)
VECTOR(6float4, 16)
VECTOR(7double2, 16)
VECTOR(7double3, 24)
VECTOR(7double4, 32)
// NOLINTEND(bugprone-reserved-identifier)
