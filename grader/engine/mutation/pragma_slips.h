// The slips in a #pragma: the whole directive, half of a combined one, a clause or a barrier.
#pragma once

#include "grader/engine/mutation/slip.h"

// Adds those of the directive that starts at the token `hash`. Other directives have none.
void pragma_slips_find(Slips *slips, int hash);
