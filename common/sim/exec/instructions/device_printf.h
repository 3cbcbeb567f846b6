// The two functions that kernels call outside their module: printf and a failed assert.
#pragma once

#include "common/sim/exec/code/op.h"

// The step for a call of the function with this name, or NULL if we have none that fits.
OpHandler *device_printf_handler(const char *name, const CallSignature *call);
