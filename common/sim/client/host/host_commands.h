// Carries out the server's commands in the program's memory.
//
// A command may use a pointer that faults. The fault handler cannot ask the server about it in the
// middle of a call, so the access is abandoned, and made again when the call has ended.
#pragma once

#include "common/sim/protocol/channel.h"
#include "common/sim/protocol/messages.h"

// Runs the commands that have arrived. Returns true, and fills in `reply`, if the call has ended.
bool host_commands_run(Channel *channel, ApiReply *reply);

// For the fault handler. If this thread is accessing memory for a command, this does not return.
void host_commands_abandon_access(void);

// Repeats this thread's abandoned accesses, with nothing to stop them from faulting.
void host_commands_repeat_accesses(void);
