// The two external functions that a kernel may call: vprintf and __assertfail. The format and its
// arguments are untrusted, so they are read only through translate_and_read.
#pragma once

#include "common/sim/exec/code/op.h"

// Returns the handler for a call of this function, or NULL if its name or signature is unknown.
OpHandler *device_printf_handler(const char *name, const CallSignature *call);
