// From what a user would give nvcc to what builds the same program for the simulator.
#pragma once

#include "common/base/command.h"

// `arguments` ends in NULL. The result starts with `nvcc`, and is the caller's to free.
// An option that the simulator cannot honour is named in `unsupported`, which the caller frees.
StringList arguments_for_nvcc(const char *nvcc, const char *library_folder, char **arguments,
                              char **unsupported);
