// A kernel after decoding: each instruction has become an Op, which names the C function that runs
// it and the rows that it works on. Nothing here changes while the kernel runs.
#pragma once

#include "common/sim/exec/code/lane_vector.h"
#include "common/sim/exec/interface/kernel_launch.h"

typedef struct Op Op;
typedef struct Execution Execution;

typedef enum {
    STORAGE_CONSTANT, // Numbers written in the code.
    STORAGE_FRAME,    // Registers and parameters of the running function.
    STORAGE_WARP,     // A WarpVector.
    STORAGE_BLOCK,    // A BlockVector.
    STORAGE_LAUNCH,   // A LaunchVector.
    STORAGE_COUNT,
} Storage;

// Rows whose names end in _X are followed by those for y and z.
typedef enum { VECTOR_THREAD_X, VECTOR_WARP = 3, WARP_VECTORS } WarpVector;
typedef enum { VECTOR_BLOCK_X, VECTOR_MULTIPROCESSOR = 3, BLOCK_VECTORS } BlockVector;
typedef enum {
    VECTOR_BLOCK_SIZE_X,
    VECTOR_GRID_SIZE_X = 3,
    VECTOR_LANE = 6,
    VECTOR_LANES_EQUAL,
    VECTOR_LANES_BELOW,
    VECTOR_LANES_UP_TO,
    VECTOR_LANES_ABOVE,
    VECTOR_LANES_FROM,
    VECTOR_MULTIPROCESSORS,
    VECTOR_MAX_WARPS,
    VECTOR_DYNAMIC_SHARED,
    VECTOR_TOTAL_SHARED,
    VECTOR_ARGUMENTS, // And on: a row for each four bytes.
} LaunchVector;

// Every frame starts with these: its frame_address, a place for unwanted results, the carry flag.
enum { VECTOR_FRAME_ADDRESS, VECTOR_DISCARD = 2, VECTOR_CARRY = 4, FRAME_FIXED_VECTORS };

typedef struct {
    uint32_t vector;
    uint8_t storage;
    uint8_t bits; // How many the instruction reads or writes. 0 if there is no such operand.
    bool is_signed : 1;
    bool is_negated : 1;
    bool is_wide : 1; // It has two rows, even if this instruction's type needs only one.
} Operand;

// The outcomes of comparing two numbers. A comparison is the set of those that make it true.
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef enum { COMBINE_NONE, COMBINE_AND, COMBINE_OR, COMBINE_XOR } Combine;

// What an arithmetic instruction's modifiers say.
typedef struct {
    PtxType type;
    PtxType source;     // The second type, where there are two. Otherwise the same.
    int rounding;       // As fesetround takes it.
    bool to_integer;    // .rni and its kin.
    bool flushes;       // .ftz: tiny numbers count as zero.
    bool saturates;     // .sat
    uint8_t comparison; // IS_LESS | IS_EQUAL for .le
    Combine combine;
} OpForm;

// One lane's operands, each extended to 64 bits as its type says.
typedef struct {
    uint64_t a, b, c, d;
    uint64_t more[3]; // For results after the first.
} LaneValues;

// Runs an op for the lanes of `mask`. Returns the op that the same path runs next, or NULL if it
// has itself recorded where the lanes go on, or has ended the kernel.
typedef const Op *OpHandler(Execution *exec, const Op *op, LaneMask mask);
typedef uint64_t LaneFunction(const OpForm *form, LaneValues *values);
typedef void WarpFunction(LaneVector *result, const LaneVector *a, const LaneVector *b,
                          const LaneVector *c);

// The rows of a .param variable.
typedef struct {
    uint32_t vector, vectors;
    uint32_t bytes;
    uint64_t local; // Its local_address if the function takes its address, else 0.
} CallParameter;

typedef struct {
    CallParameter *items; // The results, then the arguments.
    int result_count, count;
} CallSignature;

// What ld, st, atom and red need.
typedef struct {
    AccessKind kind;
    Space space;
    MemoryOrder order;
    MemoryScope scope;
    Operand base;
    uint64_t offset;
    uint8_t element_bytes, elements;
    bool is_read_only, skips_l1, returns_value, is_exchange, is_compare;
    bool loads_whole_vectors; // No element is cut short or extended.
    bool is_result_unused;    // An atomic, but no compare-and-swap, whose result nothing reads.
} MemoryOperand;

static inline int memory_operand_bytes(const MemoryOperand *memory) {
    return memory->element_bytes * memory->elements;
}

struct Op {
    WarpFunction *whole_warp; // If not NULL, it does the work of `each_lane` for all lanes at once.
    OpHandler *execute;
    Operand guard;
    Operand results[4], sources[4];
    bool is_join;             // Another path of the warp may be waiting here.
    bool never_falls_through; // Never goes on to the next op.
    bool closes_loop; // A branch that repeats a loop, although its target may have a higher rank.
    int rank;         // Of a warp's paths, the one at the lowest rank runs first. See flow.h.
    int variant;      // Its meaning is the step's own.
    MemoryOperand memory;
    const Op **targets; // Of a branch.
    int target_count;
    LaneFunction *each_lane;
    OpForm form;
    CallSignature call;
    char *unsupported; // What it needs that we lack.
    Instruction instruction;
};

// A decoded function.
typedef struct {
    const PtxFunction *function;
    Op *ops; // One more than it has instructions, for the return at its end.
    int op_count;
    CallSignature signature;
    uint32_t vectors;
    uint32_t stack_bytes;
    int live_registers;
} Routine;

typedef struct KernelCode {
    Routine *routines; // [function of the module]. No `ops` in those that the kernel cannot reach.
    LaneVector *constants;
    VariableExtent *shared; // [shared_variable]. The first is the dynamic memory, with no size yet.
    int shared_count;
    VariableExtent *locals; // [local_variable], as they would be at the bottom of the stack.
    int local_count;
    uint32_t dynamic_shared_start;
    uint32_t *argument_offsets;
    uint32_t argument_bytes;
} KernelCode;
