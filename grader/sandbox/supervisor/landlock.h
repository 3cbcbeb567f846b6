// Hides files with Landlock (Linux 5.13 and later), for machines where bubblewrap cannot work.
#pragma once

#include <stdbool.h>

#include "grader/sandbox/supervisor/options.h"

// Restricts this process and its descendants to the paths that the options list.
// On failure the cause is in errno.
bool landlock_apply(const SupervisorOptions *options);
