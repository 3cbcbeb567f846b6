// Every function of the toolkit's runtime that no other file defines is refused here, by name.
// The definitions are weak, so a real one wins. This file must not see their declarations.
#include "common/sim/client/api/errors.h"

#define CUDA_ERROR(name)
#define CUDA_FUNCTION(name)                                                                        \
    __attribute__((weak)) int name(void) {                                                         \
        return errors_unsupported(#name);                                                          \
    }
#include "build/obj/cuda-names.inc"
