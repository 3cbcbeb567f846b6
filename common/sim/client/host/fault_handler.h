// The handler of SIGSEGV, which must run in the program's own process.
#pragma once

#include "common/base/stack.h"

// Returns true if the access can now succeed. `was_sent` means that the signal came from kill().
typedef bool (*FaultResolver)(const void *address, const Stack *stack, bool was_sent);

// Puts the handler in front of whichever the program has. A fault that `resolve` does not resolve
// goes on to that one, or ends the program as it would have.
void fault_handler_install(FaultResolver resolve);
