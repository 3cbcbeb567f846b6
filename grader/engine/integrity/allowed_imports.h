// Which external symbols an OpenMP exercise may use or define. The lists cover what gcc 11 to 15
// and glibc generate on x86-64 and aarch64.
#pragma once

#include <stdbool.h>

// The function as a programmer writes it: "sscanf" for __isoc23_sscanf, "printf" for __printf_chk.
// The caller frees it.
char *symbol_source_name(const char *symbol);

// Whether an exercise can need it, or the compiler can generate a reference to it.
bool symbol_may_be_imported(const char *symbol);

// Whether a CUDA file can need it too: CUDA's runtime, and a little of the C++ library.
bool symbol_is_for_cuda_file(const char *symbol);

// Whether it is a copy of a vector type, such as float4. g++ defines those weakly, so the probe's
// own definitions are the ones that are linked.
bool symbol_is_vector_copy(const char *symbol);

// Whether only the compiler may generate calls to it, because a call from the source would change
// what the checks see.
bool symbol_is_for_compiler(const char *symbol);

// Whether it has a prefix that belongs to the probe, the sanitizers or OpenMP's runtime library.
bool symbol_has_reserved_prefix(const char *symbol);
