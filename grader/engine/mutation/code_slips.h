// The slips in statements and expressions. They are found by patterns of tokens, with no parser, so
// a few of them do not compile.
#pragma once

#include "grader/engine/mutation/slip.h"

// Adds those that are centred on the token `at`, which is in the function's body.
void code_slips_find(Slips *slips, int at);
