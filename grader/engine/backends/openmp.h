// OpenMP in C. A file is built three ways: optimised, with the probe that finds races and counts
// work, and with the address and undefined-behaviour sanitizers.
#pragma once

#include "grader/engine/core/backend.h"

extern const Backend openmp_backend;
