// Adds copies to a trace. Host code can also read and write pinned and managed memory directly.
// That is recorded as copies too: whatever has changed since the device last used the memory came
// from the host, and whatever the device changes goes to the host.
#pragma once

#include "common/sim/model/dataflow/trace.h"

// One side of a copy. The allocation is NULL for ordinary host memory.
typedef struct {
    const Allocation *allocation;
    uint64_t address; // 0 for the source of a memset.
    size_t pitch;
} CopySide;

// Call this after the bytes have moved.
void record_copy(Trace *trace, CopySide to, CopySide from, size_t row_bytes, size_t rows);

// For a region of pinned or managed memory, before and after a kernel uses it.
void record_host_writes(Trace *trace, int region);
void record_device_writes(Trace *trace, int region);
