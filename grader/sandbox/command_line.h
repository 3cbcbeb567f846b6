// Turns a launch into the command line that starts the supervisor, inside bubblewrap or not.
#pragma once

#include <sys/types.h>

#include "grader/engine/system/launch.h"
#include "grader/sandbox/settings.h"

// `uid` is the account to run as, or 0 for our own. `link` is the supervisor's end of the socket.
StringList sandbox_command_line(const Sandbox *sandbox, const Launch *launch, uid_t uid, int link);
