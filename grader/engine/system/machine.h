// How much of this machine we may use.
#pragma once

// The cores that we may use: the affinity mask, less what a CPU quota takes away. At least 1.
int machine_cores(void);
