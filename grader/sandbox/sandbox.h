// Runs a stranger's code with no network, no sight of other files, limits on what it may use, and
// nothing left behind. book/appendix-sandbox.md says what each level of isolation gives.
#pragma once

#include <stdbool.h>

#include "common/base/command.h"
#include "grader/engine/system/launch.h"

typedef enum { ISOLATION_NONE, ISOLATION_LANDLOCK, ISOLATION_BUBBLEWRAP } Isolation;

typedef struct {
    Isolation isolation;
    char *warden;        // The path of the program in warden/.
    StringList readable; // The system and the compilers.
    long memory_mib;
    long disk_mib;
    long tasks; // Processes and threads together.
} Sandbox;

// Finds the strongest isolation that works here, by trying each, and sets the usual limits.
// `root` is the workbook's. Returns false if the grader must refuse to go on. `message` then says
// why; otherwise it says what is weaker than it could be, or is left empty.
// Either way the caller closes the sandbox.
bool sandbox_open(Sandbox *sandbox, const char *root, bool allow_none, Text *message);
void sandbox_close(Sandbox *sandbox);

// Whether an existing file or folder is out of sight. If not, `message` says why.
bool sandbox_hides(const Sandbox *sandbox, const char *path, Text *message);

// "bubblewrap", "landlock" or "none".
const char *sandbox_name(const Sandbox *sandbox);

// The engine's Launcher. `sandbox` is an open Sandbox.
_Noreturn void sandbox_launch(const Launch *launch, void *sandbox);
