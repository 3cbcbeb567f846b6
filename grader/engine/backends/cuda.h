// CUDA. A file is built two ways for the simulator: optimised, and with -G, which keeps the
// mistakes that the optimiser erases. If there is a GPU, the optimised object runs there too.
#pragma once

#include "grader/engine/core/backend.h"

extern const Backend cuda_backend;
