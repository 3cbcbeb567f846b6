// Parses PTX text into a module. The text is untrusted: any bytes give a module or an error.
#pragma once

#include "common/sim/ptx/module.h"

// Parses `length` bytes, or up to a zero byte. Returns NULL and fills in `error` if the text is not
// valid. Free the module with ptx_free.
PtxModule *ptx_parse(const char *text, size_t length, PtxError *error);
