// The part of the C library's wrappers that other entry points share.
#pragma once

#include <stddef.h>

#include "common/openmp/support/code_offset.h"

// A memmove that the checks see, as a read and a write at `code`.
void *libc_calls_copy(void *to, const void *from, size_t bytes, CodeOffset code);
