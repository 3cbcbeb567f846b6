// The inputs and the result of one kernel launch. exec/interpreter.h runs it.
#pragma once

#include <stdio.h>

#include "common/sim/exec/interface/event.h"

// A kernel and the functions that it calls, decoded for running.
typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    uint32_t static_shared_bytes;
    uint32_t local_bytes;  // The kernel's own frame, for each thread.
    int live_registers;    // An estimate of the 32-bit registers that a thread needs at once.
    int instruction_count; // Of all its functions.
    struct KernelCode *code;
} Kernel;

// A stretch of device addresses that a kernel may touch without a hardware fault.
typedef struct {
    uint64_t address;
    uint64_t bytes;
    uint8_t *memory; // Where its first byte really is.
} Mapping;

enum { LAUNCH_MAX_OBSERVERS = 4 };

typedef struct KernelLaunch {
    const Kernel *kernel;
    Dim3 grid, block; // The caller has checked them: no zeros, at most 1024 threads a block.
    uint32_t dynamic_shared_bytes;
    // The arguments, one after another, as launch_pack_arguments lays them out.
    const uint8_t *arguments;

    // Finds the mapping that holds a global address. Answers are remembered during the launch.
    bool (*find_mapping)(void *context, uint64_t address, Mapping *mapping);
    void *mapping_context;

    // The cycle count that clock64 gives this warp. If NULL, instructions are counted instead.
    uint64_t (*clock)(void *context, const Event *event);
    void *clock_context;

    // Takes what printf and assert write. If NULL, it is dropped.
    void (*print)(void *context, FILE *stream, const char *bytes, size_t count);
    void *print_context;

    Observer observers[LAUNCH_MAX_OBSERVERS]; // Called in this order.
    int observer_count;

    int multiprocessors; // For %smid. 0 means 1.
    int resident_blocks; // How many blocks the device holds at once. 0 means 1024.
    // A loop is called endless after this many warp instructions in which no warp ended and no
    // new global memory was touched. 0 means DEFAULT_STALL_LIMIT.
    uint64_t stall_limit;
} KernelLaunch;

#define DEFAULT_STALL_LIMIT UINT64_C(50000000)

typedef struct {
    bool finished; // If not, `fault` says why, and observers have had it as an EVENT_FAULT.
    Fault fault;   // Its pointers live as long as the kernel.
    const PtxLocation *location;
    uint64_t warp_instructions, thread_instructions;
} LaunchResult;
