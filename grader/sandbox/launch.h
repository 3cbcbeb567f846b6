// Starts one command in a sandbox. sandbox.h chooses the sandbox's settings.
#pragma once

#include "grader/engine/system/launch.h"
#include "grader/sandbox/settings.h"

// The engine's Launcher. `sandbox` is an open Sandbox.
_Noreturn void sandbox_launch(const Launch *launch, void *sandbox);
