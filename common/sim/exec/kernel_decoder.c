// Decodes a kernel and all that it may call. It takes two passes: the first learns which registers
// are wide and which variables are used, and the second knows where everything lives.
#include "common/sim/exec/kernel_decoder.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/exec/arithmetic/arithmetic.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/decode/reconvergence.h"
#include "common/sim/exec/decode/register_allocation.h"
#include "common/sim/exec/decode/variable_layout.h"
#include "common/sim/exec/instructions/barrier.h"
#include "common/sim/exec/instructions/branch.h"
#include "common/sim/exec/instructions/function_call.h"
#include "common/sim/exec/instructions/load_store_decode.h"
#include "common/sim/exec/instructions/move.h"
#include "common/sim/exec/instructions/warp_collective.h"
#include "common/sim/exec/state/execution.h"

static const Op *step_refuse(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    return run_stop(run, (Fault){FAULT_UNSUPPORTED, run_thread(run, mask), .detail = op->refusal});
}

static void decode_instruction(Decoder *decoder, const PtxInstruction *ptx, Op *op) {
    static bool (*const families[])(Decoder *) = {
        access_decode,  move_decode,     branch_decode,     call_decode,
        barrier_decode, exchange_decode, arithmetic_decode,
    };
    *op = (Op){.instruction = {.ptx = ptx, .index = decoder->kernel->instruction_count++}};
    decoder_start(decoder, ptx, op);
    if (ptx->guard.kind != OPERAND_NONE)
        op->guard = decoder_source(decoder, &ptx->guard, TYPE_PRED);
    for (size_t i = 0; i < COUNT_OF(families) && !families[i](decoder); i++)
        continue;
    decoder_finish(decoder);
    if (op->step == NULL)
        decoder_refuse(decoder, NULL);
    if (op->refusal != NULL) {
        op->step = step_refuse;
        op->whole_rows = NULL;
        op->instruction.unit = UNIT_CONTROL;
    }
}

static void clear_ops(Routine *routine) {
    for (int i = 0; i < routine->op_count; i++) {
        free(routine->ops[i].refusal);
        free(routine->ops[i].targets);
        free(routine->ops[i].call.items);
    }
}

static void decode_routine(Decoder *decoder, int function, RegisterUse *registers) {
    static const PtxLocation nowhere = {.in_toolkit = true};
    static const PtxInstruction last = {.opcode = "ret", .location = &nowhere};
    Routine *routine = decoder->routine = &decoder->code->routines[function];
    decoder->function = function;
    decoder->registers = registers;
    for (int i = 0; i < routine->op_count - 1; i++)
        decode_instruction(decoder, &routine->function->instructions[i], &routine->ops[i]);
    decode_instruction(decoder, &last, &routine->ops[routine->op_count - 1]);
}

static RegisterUse *first_pass(Decoder *decoder, int function) {
    Routine *routine = &decoder->code->routines[function];
    RegisterUse *registers = memory_new(routine->function->register_count + 1, sizeof *registers);
    routine->op_count = routine->function->instruction_count + 1;
    routine->ops = memory_new(routine->op_count, sizeof(Op));
    routine->rows = FRAME_FIXED_ROWS;
    decode_routine(decoder, function, registers);
    registers_allocate(routine, registers);
    clear_ops(routine);
    return registers;
}

static Signature read_signature(Decoder *decoder, const PtxFunction *function) {
    Signature signature = {.result_count = function->result_count};
    signature.items =
        memory_new(function->result_count + function->parameter_count + 1, sizeof(Parameter));
    for (int i = 0; i < function->result_count; i++)
        signature.items[signature.count++] = layout_parameter(decoder, function->first_result + i);
    for (int i = 0; i < function->parameter_count; i++)
        signature.items[signature.count++] =
            layout_parameter(decoder, function->first_parameter + i);
    return signature;
}

static void second_pass(Decoder *decoder, int function, RegisterUse *registers) {
    decode_routine(decoder, function, registers);
    Routine *routine = decoder->routine;
    routine->signature = read_signature(decoder, routine->function);
    routine->stack_bytes = round_up(routine->stack_bytes, STACK_ALIGNMENT);
    flow_rank(routine);
    if (routine->live_registers > decoder->kernel->live_registers)
        decoder->kernel->live_registers = routine->live_registers;
}

Kernel *kernel_new(const PtxModule *module, const PtxFunction *function) {
    Kernel *kernel = memory_new(1, sizeof *kernel);
    Code *code = memory_new(1, sizeof *code);
    *kernel = (Kernel){.module = module, .function = function, .code = code};
    Decoder decoder = {.kernel = kernel,
                       .code = code,
                       .placements = memory_new(module->variable_count + 1, sizeof(Placement)),
                       .queue = memory_new(module->function_count, sizeof(int)),
                       .constant_rows = 2, // The first constant is zero.
                       .constant_room = 64};
    code->constants = rows_resize(NULL, 0, decoder.constant_room);
    code->routines = memory_new(module->function_count, sizeof(Routine));
    RegisterUse **registers = memory_new(module->function_count, sizeof(RegisterUse *));
    int entry = function - module->functions;
    code->routines[entry].function = function;
    decoder.queue[decoder.queue_count++] = entry;

    layout_arguments(&decoder);
    for (int i = 0; i < decoder.queue_count; i++)
        registers[i] = first_pass(&decoder, decoder.queue[i]);
    layout_shared(&decoder);
    kernel->instruction_count = 0;
    for (int i = 0; i < decoder.queue_count; i++) {
        second_pass(&decoder, decoder.queue[i], registers[i]);
        free(registers[i]);
    }
    kernel->local_bytes = code->routines[entry].stack_bytes;
    free(registers);
    free(decoder.placements);
    free(decoder.queue);
    return kernel;
}

void kernel_free(Kernel *kernel) {
    if (kernel == NULL)
        return;
    Code *code = kernel->code;
    for (int i = 0; i < kernel->module->function_count; i++) {
        clear_ops(&code->routines[i]);
        free(code->routines[i].ops);
        free(code->routines[i].signature.items);
    }
    free(code->routines);
    free(code->constants);
    free(code->shared);
    free(code->locals);
    free(code->argument_offsets);
    free(code);
    free(kernel);
}

uint8_t *launch_pack_arguments(const Kernel *kernel, void *const *args) {
    const PtxFunction *function = kernel->function;
    const Code *code = kernel->code;
    uint8_t *packed = memory_new(code->argument_bytes + ACCESS_MAX_BYTES, 1);
    for (int i = 0; i < function->parameter_count; i++)
        if (code->argument_offsets[i] != UINT32_MAX)
            memcpy(packed + code->argument_offsets[i], args[i],
                   kernel->module->variables[function->first_parameter + i].bytes);
    return packed;
}
