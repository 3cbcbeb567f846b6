// Finds the name that the programmer wrote inside a name mangled by the Itanium C++ rules. Any
// string is safe to pass.
#pragma once

#include "common/sim/ptx/arena.h"

// "scale" for _ZN5image5scaleILi4EEEvPf. A name that is not understood is returned as it is.
const char *mangling_source_name(PtxArena **arena, const char *mangled);
