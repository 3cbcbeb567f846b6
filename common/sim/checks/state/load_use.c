#include "common/sim/checks/state/load_use.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

enum { LOOK_AHEAD = 200 }; // Instructions.

static const PtxFunction *function_of(const PtxModule *module, const PtxInstruction *instruction) {
    for (int i = 0; i < module->function_count; i++) {
        const PtxFunction *function = &module->functions[i];
        uintptr_t offset = (uintptr_t)instruction - (uintptr_t)function->instructions;
        if (offset < function->instruction_count * sizeof *instruction)
            return function;
    }
    return NULL;
}

static bool is_a(const PtxInstruction *instruction, const char *opcode_start) {
    return text_starts_with(instruction->opcode, opcode_start);
}

// `has_value` says, for each register, whether it has the loaded value or one made from it.
static bool carries_value(const PtxOperand *operand, const bool *has_value) {
    for (int i = 0; operand->kind == OPERAND_LIST && i < operand->count; i++)
        if (carries_value(&operand->items[i], has_value))
            return true;
    return operand->kind == OPERAND_REGISTER && !operand->is_address && has_value[operand->index];
}

static void mark_value(const PtxOperand *operand, bool *has_value) {
    for (int i = 0; operand->kind == OPERAND_LIST && i < operand->count; i++)
        mark_value(&operand->items[i], has_value);
    if (operand->kind == OPERAND_REGISTER && !operand->is_address)
        has_value[operand->index] = true;
}

static bool uses_value(const PtxInstruction *instruction, const bool *has_value) {
    for (int i = 1; i < instruction->operand_count; i++)
        if (carries_value(&instruction->operands[i], has_value))
            return true;
    return carries_value(&instruction->guard, has_value);
}

// Follows plain jumps, and falls through conditional ones. NULL at the function's end.
static const PtxInstruction *after(const PtxFunction *function, const PtxInstruction *instruction) {
    long next = instruction - function->instructions + 1;
    if (is_a(instruction, "bra") && instruction->guard.kind == OPERAND_NONE &&
        instruction->operand_count == 1 && instruction->operands[0].kind == OPERAND_LABEL)
        next = function->labels[instruction->operands[0].index].instruction;
    return next < function->instruction_count ? &function->instructions[next] : NULL;
}

typedef struct {
    const PtxModule *module;
    const PtxInstruction *instruction;
    const bool *has_value;
} ValueUse;

typedef bool UseTest(ValueUse use);

// The first instruction that uses the value, or what is made from it, and passes the test.
// A call uses its arguments, and its result is taken to be made from them.
static const PtxInstruction *find_user(const PtxModule *module, const PtxFunction *function,
                                       const PtxInstruction *load, UseTest *test) {
    bool *has_value = memory_new(function->register_count + 1, sizeof *has_value);
    mark_value(&load->operands[0], has_value);
    bool is_argument = false;
    const PtxInstruction *at = after(function, load), *found = NULL;
    for (int i = 0; i < LOOK_AHEAD && at != NULL && found == NULL; i++, at = after(function, at)) {
        bool is_calling = is_a(at, "call") || is_a(at, "ld.param");
        bool uses = uses_value(at, has_value) || (is_argument && is_calling);
        if (is_a(at, "st.param"))
            is_argument |= uses;
        else if (!is_calling)
            is_argument = false;
        if (uses && test((ValueUse){module, at, has_value}))
            found = at;
        else if (uses && at->operand_count > 0)
            mark_value(&at->operands[0], has_value);
    }
    free(has_value);
    return found;
}

// A value that the function returns counts too, because the caller may branch on it.
static bool is_branch_or_result(ValueUse use) {
    const PtxOperand *target = use.instruction->operands;
    if (is_a(use.instruction, "st.param") && use.instruction->operand_count > 0 &&
        target->kind == OPERAND_VARIABLE)
        return text_starts_with(use.module->variables[target->index].name, "func_retval");
    return is_a(use.instruction, "bra");
}

static bool is_comparison(ValueUse use) {
    return is_a(use.instruction, "setp");
}

static bool is_more_than_a_move(ValueUse use) {
    return !is_a(use.instruction, "mov");
}

// In a -G build atomicCAS is a function call, which we can recognise only by its name.
static bool is_swap(ValueUse use) {
    const PtxInstruction *instruction = use.instruction;
    for (int i = 0; is_a(instruction, "call") && i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == OPERAND_FUNCTION)
            return strstr(use.module->functions[instruction->operands[i].index].name, "tomicCAS");
    return is_a(instruction, "atom") && strstr(instruction->opcode, ".cas") != NULL;
}

// Whether another condition selects the value, as in `c ? value : other` or `c && value > 0`, or
// the value is certainly used: by a store, a branch or an atomic.
static bool is_choice_or_effect(ValueUse use) {
    const PtxInstruction *instruction = use.instruction;
    if (is_a(instruction, "selp") && instruction->operand_count == 4)
        return !carries_value(&instruction->operands[3], use.has_value);
    return is_a(instruction, "and.pred") || is_a(instruction, "or.pred") ||
           is_a(instruction, "st") || is_a(instruction, "bra") || is_a(instruction, "atom");
}

// The optimiser moves a load out of an `if` only if it cannot fault. That is a load from a constant
// offset in a variable, or from the stack.
static bool may_be_ignored(const PtxModule *module, const PtxFunction *function,
                           const PtxInstruction *load) {
    if (module->is_debug || !is_a(load, "ld") || strstr(load->opcode, "volatile") != NULL ||
        (load->operands[1].kind != OPERAND_VARIABLE && !is_a(load, "ld.local")))
        return false;
    const PtxInstruction *user = find_user(module, function, load, is_choice_or_effect);
    return user != NULL && (is_a(user, "selp") || strstr(user->opcode, ".pred") != NULL);
}

// In a struct copy the members are loaded one after another, or each is stored before the next
// load.
static bool loads_beside(const PtxInstruction *other, const PtxInstruction *load) {
    if (!is_a(other, "ld") || is_a(other, "ld.param") || other->operand_count < 2 ||
        other->location != load->location)
        return false;
    return labs(other - load) == 1 || (other->operands[1].kind == load->operands[1].kind &&
                                       other->operands[1].index == load->operands[1].index);
}

static bool copies_struct(const PtxModule *module, const PtxFunction *function,
                          const PtxInstruction *load) {
    const PtxInstruction *user = find_user(module, function, load, is_more_than_a_move);
    if (user != NULL && !is_a(user, "st"))
        return false;
    long at = load - function->instructions;
    for (long i = at - 2; i <= at + 2; i++)
        if (i >= 0 && i != at && i < function->instruction_count &&
            loads_beside(&function->instructions[i], load))
            return true;
    return false;
}

LoadUse load_use_of(const PtxModule *module, const PtxInstruction *load) {
    const PtxFunction *function = function_of(module, load);
    if (function == NULL || load->operand_count < 2)
        return (LoadUse){0};
    return (LoadUse){
        .decides_branch = find_user(module, function, load, is_branch_or_result) != NULL,
        .copies_struct = is_a(load, "ld") && copies_struct(module, function, load),
        .starts_cas_loop = is_a(load, "ld") && find_user(module, function, load, is_swap) != NULL,
        .may_be_ignored = may_be_ignored(module, function, load),
        .is_compared = find_user(module, function, load, is_comparison) != NULL,
    };
}
