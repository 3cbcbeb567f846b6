// The seccomp filter: system calls that no exercise needs, and that reach past files and folders.
// It is the same at every level of isolation, so that a verdict does not depend on the level.
#pragma once

#include <stdbool.h>

// Applies to this process and its descendants. On failure the cause is in errno.
bool filter_apply(bool builds);
