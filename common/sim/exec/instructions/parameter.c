#include "common/sim/exec/instructions/parameter.h"

#include "common/sim/exec/arithmetic/simd.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/decode/variable_layout.h"
#include "common/sim/exec/state/execution.h"

// The rows that hold element k, and how far up the first of them it lies.
static Row *element_rows(const Run *run, const Op *op, int k, int *shift) {
    uint32_t offset = op->memory.offset + k * op->memory.element_bytes;
    *shift = offset % 4 * 8;
    return run_rows(run, op->memory.base) + offset / 4;
}

static const Op *step_load(Run *run, const Op *op, LaneMask mask) {
    int bytes = op->memory.element_bytes, shift;
    for (int k = 0; k < op->memory.elements; k++) {
        const Row *rows = element_rows(run, op, k, &shift);
        if (op->memory.moves_whole_rows) {
            rows_copy(run_rows(run, op->results[k]), rows, bytes / 4, mask);
            continue;
        }
        FOR_EACH_LANE(lane, mask)
            run_write(run, op->results[k], lane,
                      bytes == 8 ? row_wide(rows, lane) : rows->lane[lane] >> shift);
    }
    return op + 1;
}

static const Op *step_store(Run *run, const Op *op, LaneMask mask) {
    int bytes = op->memory.element_bytes, shift;
    for (int k = 0; k < op->memory.elements; k++) {
        Row *rows = element_rows(run, op, k, &shift);
        const Row *source = run_rows(run, op->sources[k]);
        if (bytes >= 4) {
            rows_copy(rows, source, bytes / 4, mask);
            continue;
        }
        uint32_t field = ((1u << 8 * bytes) - 1) << shift;
        FOR_EACH_LANE(lane, mask)
            rows->lane[lane] = (rows->lane[lane] & ~field) | (source->lane[lane] << shift & field);
    }
    return op + 1;
}

// Loading one whole register is the commonest case, and is a plain move.
static void use_move(Op *op) {
    const Reference *memory = &op->memory;
    if (!memory->moves_whole_rows || memory->elements != 1)
        return;
    op->whole_rows = vector_function(memory->element_bytes == 8 ? "mov.b64" : "mov.b32");
    op->sources[0] = memory->base;
    op->sources[0].row += memory->offset / 4;
}

void parameter_decode(Decoder *decoder, const PtxOperand *address) {
    Op *op = decoder->op;
    Reference *memory = &op->memory;
    uint64_t start = 0, size;
    if (layout_is_argument(decoder, address->index) && memory->kind == ACCESS_LOAD) {
        memory->base = operand_at(BANK_LAUNCH, ROW_ARGUMENTS, TYPE_U32);
        start = layout_address(decoder, address->index) - WINDOW_ARGUMENT;
        size = round_up(decoder->code->argument_bytes, 4);
    } else {
        Parameter parameter = layout_parameter(decoder, address->index);
        memory->base = operand_at(BANK_FRAME, parameter.row, TYPE_U32);
        size = 4 * parameter.rows;
    }
    memory->offset = start + address->value;
    uint64_t bytes = memory->element_bytes * memory->elements;
    if (memory->kind == ACCESS_ATOMIC || memory->offset > size || bytes > size - memory->offset ||
        memory->offset % (memory->element_bytes < 4 ? memory->element_bytes : 4) != 0)
        decoder_refuse(decoder, NULL);
    op->step = memory->kind == ACCESS_LOAD ? step_load : step_store;
    op->instruction.unit = UNIT_MOVE;
    use_move(op);
}
