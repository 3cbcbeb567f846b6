// Notices a copy that was given a count of items where bytes were meant. It looks just like the
// first chunk of several, so the verdict waits until it is clear that no other chunk follows.
#pragma once

#include "common/sim/device/operations/copy_check.h"

typedef struct ShortCopies ShortCopies;

ShortCopies *short_copies_new(void);
void short_copies_watch(Simulator *sim, const Copy *copy);
void short_copies_report(Simulator *sim);
