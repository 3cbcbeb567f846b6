#include "common/sim/exec/instructions/parameter.h"

#include "common/sim/exec/arithmetic/simd.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/decode/variable_layout.h"
#include "common/sim/exec/state/execution.h"

// Returns the vectors that hold element k. `shift` gets its bit position in the first of them.
static LaneVector *element_vectors(const Execution *exec, const Op *op, int k, int *shift) {
    uint32_t offset = op->memory.offset + k * op->memory.element_bytes;
    *shift = offset % 4 * 8;
    return exec_vectors(exec, op->memory.base) + offset / 4;
}

static const Op *execute_load(Execution *exec, const Op *op, LaneMask mask) {
    int bytes = op->memory.element_bytes, shift;
    for (int k = 0; k < op->memory.elements; k++) {
        const LaneVector *vectors = element_vectors(exec, op, k, &shift);
        if (op->memory.loads_whole_vectors) {
            vectors_copy(exec_vectors(exec, op->results[k]), vectors, bytes / 4, mask);
            continue;
        }
        FOR_EACH_LANE(lane, mask)
            exec_write(exec, op->results[k], lane,
                       bytes == 8 ? vector_get_64(vectors, lane) : vectors->lane[lane] >> shift);
    }
    return op + 1;
}

static const Op *execute_store(Execution *exec, const Op *op, LaneMask mask) {
    int bytes = op->memory.element_bytes, shift;
    for (int k = 0; k < op->memory.elements; k++) {
        LaneVector *vectors = element_vectors(exec, op, k, &shift);
        const LaneVector *source = exec_vectors(exec, op->sources[k]);
        if (bytes >= 4) {
            vectors_copy(vectors, source, bytes / 4, mask);
            continue;
        }
        uint32_t field = ((1u << 8 * bytes) - 1) << shift;
        FOR_EACH_LANE(lane, mask)
            vectors->lane[lane] =
                (vectors->lane[lane] & ~field) | (source->lane[lane] << shift & field);
    }
    return op + 1;
}

// Loading one whole register is the commonest case, and is a plain move.
static void use_move(Op *op) {
    const MemoryOperand *memory = &op->memory;
    if (!memory->loads_whole_vectors || memory->elements != 1)
        return;
    op->whole_warp = simd_function(memory->element_bytes == 8 ? "mov.b64" : "mov.b32");
    op->sources[0] = memory->base;
    op->sources[0].vector += memory->offset / 4;
}

void parameter_decode(Decoder *decoder, const PtxOperand *address) {
    Op *op = decoder->op;
    MemoryOperand *memory = &op->memory;
    uint64_t start = 0, size;
    if (layout_is_argument(decoder, address->index) && memory->kind == ACCESS_LOAD) {
        memory->base = operand_at(STORAGE_LAUNCH, VECTOR_ARGUMENTS, TYPE_U32);
        start = layout_address(decoder, address->index) - WINDOW_ARGUMENT;
        size = round_up(decoder->code->argument_bytes, 4);
    } else {
        CallParameter parameter = layout_parameter(decoder, address->index);
        memory->base = operand_at(STORAGE_FRAME, parameter.vector, TYPE_U32);
        size = 4 * parameter.vectors;
    }
    memory->offset = start + address->value;
    uint64_t bytes = memory->element_bytes * memory->elements;
    if (memory->kind == ACCESS_ATOMIC || memory->offset > size || bytes > size - memory->offset ||
        memory->offset % (memory->element_bytes < 4 ? memory->element_bytes : 4) != 0)
        decoder_reject(decoder, NULL);
    op->execute = memory->kind == ACCESS_LOAD ? execute_load : execute_store;
    op->instruction.unit = UNIT_MOVE;
    use_move(op);
}
