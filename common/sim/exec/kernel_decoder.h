// Decodes a kernel of a parsed module, and every function that it may call, for the interpreter.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"

// The module must outlive the kernel, and its variables must have their addresses. This cannot
// fail: an unsupported instruction becomes FAULT_UNSUPPORTED when a thread reaches it.
Kernel *kernel_new(const PtxModule *module, const PtxFunction *function);
void kernel_free(Kernel *kernel);

// Copies the arguments that cudaLaunchKernel's `args` points to. The caller frees the result.
uint8_t *launch_pack_arguments(const Kernel *kernel, void *const *args);
