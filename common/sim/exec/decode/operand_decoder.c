#include "common/sim/exec/decode/operand_decoder.h"

#include "common/base/memory.h"
#include "common/base/text.h"
#include "common/sim/exec/code/float_bits.h"
#include "common/sim/exec/decode/variable_layout.h"

Operand operand_at(Bank bank, uint32_t row, PtxType type) {
    return (Operand){.row = row,
                     .bank = bank,
                     .bits = type.bits,
                     .is_signed = type.kind == TYPE_SIGNED,
                     .is_wide = type.bits == 64};
}

Operand decoder_constant(Decoder *decoder, uint64_t value, PtxType type) {
    Code *code = decoder->code;
    uint64_t hash = value * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    uint32_t *known = &decoder->known_constants[hash % CONSTANT_BUCKETS];
    if (row_wide(&code->constants[*known], 0) != value &&
        decoder_charge(decoder, 2 * sizeof(Row))) {
        if (decoder->constant_rows == decoder->constant_room) {
            decoder->constant_room *= 2;
            code->constants =
                rows_resize(code->constants, decoder->constant_rows, decoder->constant_room);
        }
        *known = decoder->constant_rows;
        decoder->constant_rows += 2;
        FOR_ALL_LANES(i)
            row_set_wide(&code->constants[*known], i, value);
    }
    return operand_at(BANK_CONSTANT, *known, type);
}

static Operand use_register(Decoder *decoder, int index, PtxType type) {
    RegisterUse *use = &decoder->registers[index];
    use->is_wide |= type.bits == 64;
    use->is_predicate |= type.kind == TYPE_PREDICATE;
    Operand operand = operand_at(BANK_FRAME, use->row, type);
    operand.is_wide = use->is_wide;
    return operand;
}

static Operand read_special(Decoder *decoder, const char *name, PtxType type) {
    static const struct {
        const char *name;
        Bank bank;
        int row;
    } specials[] = {
        {"%tid.x", BANK_WARP, ROW_THREAD_X},
        {"%tid.y", BANK_WARP, ROW_THREAD_X + 1},
        {"%tid.z", BANK_WARP, ROW_THREAD_X + 2},
        {"%warpid", BANK_WARP, ROW_WARP},
        {"%ctaid.x", BANK_BLOCK, ROW_BLOCK_X},
        {"%ctaid.y", BANK_BLOCK, ROW_BLOCK_X + 1},
        {"%ctaid.z", BANK_BLOCK, ROW_BLOCK_X + 2},
        {"%smid", BANK_BLOCK, ROW_MULTIPROCESSOR},
        {"%ntid.x", BANK_LAUNCH, ROW_BLOCK_SIZE_X},
        {"%ntid.y", BANK_LAUNCH, ROW_BLOCK_SIZE_X + 1},
        {"%ntid.z", BANK_LAUNCH, ROW_BLOCK_SIZE_X + 2},
        {"%nctaid.x", BANK_LAUNCH, ROW_GRID_SIZE_X},
        {"%nctaid.y", BANK_LAUNCH, ROW_GRID_SIZE_X + 1},
        {"%nctaid.z", BANK_LAUNCH, ROW_GRID_SIZE_X + 2},
        {"%laneid", BANK_LAUNCH, ROW_LANE},
        {"%lanemask_eq", BANK_LAUNCH, ROW_LANES_EQUAL},
        {"%lanemask_lt", BANK_LAUNCH, ROW_LANES_BELOW},
        {"%lanemask_le", BANK_LAUNCH, ROW_LANES_UP_TO},
        {"%lanemask_gt", BANK_LAUNCH, ROW_LANES_ABOVE},
        {"%lanemask_ge", BANK_LAUNCH, ROW_LANES_FROM},
        {"%nsmid", BANK_LAUNCH, ROW_MULTIPROCESSORS},
        {"%nwarpid", BANK_LAUNCH, ROW_MAX_WARPS},
        {"%dynamic_smem_size", BANK_LAUNCH, ROW_DYNAMIC_SHARED},
        {"%total_smem_size", BANK_LAUNCH, ROW_TOTAL_SHARED},
    };
    if (strcmp(name, "WARP_SZ") == 0)
        return decoder_constant(decoder, WARP_LANES, type);
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (type.bits <= 32 && strcmp(name, specials[i].name) == 0)
            return operand_at(specials[i].bank, specials[i].row, type);
    bool is_grid_group = text_starts_with(name, "%envreg");
    decoder_refuse(decoder, is_grid_group ? "a cooperative group of the whole grid" : name);
    return (Operand){0};
}

// A literal takes the type of the instruction that it stands in.
static uint64_t literal_bits(const PtxOperand *operand, PtxType type) {
    if (type.kind == TYPE_PREDICATE)
        return operand->value != 0;
    int bits = operand->kind == OPERAND_FLOAT ? 32 : 64;
    if (type.kind != TYPE_FLOAT || operand->kind == OPERAND_INTEGER || type.bits == bits)
        return operand->value;
    return real_to_bits(real_from_bits(operand->value, bits), type.bits);
}

static Operand read_register(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    Instruction *instruction = &decoder->op->instruction;
    if (instruction->read_count < (int)COUNT_OF(instruction->read))
        instruction->read[instruction->read_count++] = operand->index;
    decoder->registers[operand->index].is_read = true;
    Operand source = use_register(decoder, operand->index, type);
    source.is_negated = operand->is_negated;
    return source;
}

Operand decoder_source(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    switch (operand->is_address ? OPERAND_NONE : operand->kind) {
    case OPERAND_REGISTER:
        return read_register(decoder, operand, type);
    case OPERAND_INTEGER:
    case OPERAND_FLOAT:
    case OPERAND_DOUBLE:
        return decoder_constant(decoder, literal_bits(operand, type), type);
    case OPERAND_SPECIAL:
        return read_special(decoder, operand->name, type);
    case OPERAND_FUNCTION:
        return decoder_constant(decoder, PTX_FUNCTION_ADDRESSES + 16 * operand->index, type);
    case OPERAND_VARIABLE:
        if (!layout_is_on_stack(decoder, operand->index))
            return decoder_constant(decoder,
                                    layout_address(decoder, operand->index) + operand->value, type);
        break;
    default:
        break;
    }
    decoder_refuse(decoder, NULL);
    return (Operand){0};
}

Operand decoder_result(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    Instruction *instruction = &decoder->op->instruction;
    if (operand->kind == OPERAND_REGISTER && !operand->is_address) {
        if (instruction->written_count < (int)COUNT_OF(instruction->written))
            instruction->written[instruction->written_count++] = operand->index;
        return use_register(decoder, operand->index, type);
    }
    if (operand->kind != OPERAND_NONE)
        decoder_refuse(decoder, NULL);
    return operand_at(BANK_FRAME, ROW_DISCARD, type);
}

void decoder_result_pair(Decoder *decoder, const PtxOperand *operand, PtxType type) {
    bool is_pair = operand->kind == OPERAND_LIST && operand->count == 2;
    decoder->op->results[0] = decoder_result(decoder, is_pair ? operand->items : operand, type);
    if (is_pair)
        decoder->op->results[1] = decoder_result(decoder, &operand->items[1], TYPE_PRED);
}
