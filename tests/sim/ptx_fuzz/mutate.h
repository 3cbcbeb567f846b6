// Makes seeded random changes to PTX. Most keep the syntax valid, so that they reach the
// interpreter.
#pragma once

#include "common/base/random.h"
#include "common/base/text.h"

void mutate_ptx(Text *ptx, Random *random);
