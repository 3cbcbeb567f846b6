// The two functions that kernels call outside their module: printf and a failed assert.
#pragma once

#include "common/sim/exec/code/op.h"

// The step for a call of the function with this name, or NULL if we have none that fits.
Step *print_step_for(const char *name, const Signature *call);
