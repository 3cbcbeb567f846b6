// Runs untrusted code with resource limits, no network, no access to other files, and no process
// left behind. book/appendix-sandbox.md says what each level of isolation gives.
#pragma once

#include <stdbool.h>

#include "grader/sandbox/launch.h"

// Finds the strongest isolation that works here, by trying each, and sets the usual limits.
// `root` is the workbook's. Returns false if the grader must refuse to go on. `message` then says
// why; otherwise it warns of any weaker isolation, or is left empty.
// Either way the caller closes the sandbox.
bool sandbox_open(Sandbox *sandbox, const char *root, bool allow_none, Text *message);
void sandbox_close(Sandbox *sandbox);

// Whether an existing file or folder is hidden from the sandbox. If not, `message` says why.
bool sandbox_hides(const Sandbox *sandbox, const char *path, Text *message);

// "bubblewrap", "landlock" or "none".
const char *sandbox_name(const Sandbox *sandbox);
