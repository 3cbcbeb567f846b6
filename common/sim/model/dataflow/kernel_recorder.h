// The observer that adds a kernel's instructions to a trace.
#pragma once

#include "common/sim/exec/interface/kernel_launch.h"
#include "common/sim/model/dataflow/trace.h"

typedef struct KernelRecorder KernelRecorder;

// One recorder serves all the launches of a case. Both arguments must outlive it.
KernelRecorder *kernel_recorder_new(Trace *trace, const Heap *heap);
void kernel_recorder_free(KernelRecorder *recorder);

// Around launch_run. The first adds the recorder to the launch's observers.
void kernel_recorder_begin(KernelRecorder *recorder, KernelLaunch *launch);
void kernel_recorder_end(KernelRecorder *recorder);
