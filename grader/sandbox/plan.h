// Turns a launch into the command line that starts the warden, inside bubblewrap or not.
#pragma once

#include <sys/types.h>

#include "grader/sandbox/sandbox.h"

// `uid` is the account to run as, or 0 for our own. `link` is the warden's end of the socket.
StringList plan_command(const Sandbox *sandbox, const Launch *launch, uid_t uid, int link);
