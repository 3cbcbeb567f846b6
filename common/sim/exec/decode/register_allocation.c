#include "common/sim/exec/decode/register_allocation.h"

#include <stdlib.h>

#include "common/base/memory.h"

// The ops from the first that names a register to the last.
typedef struct {
    int first, last;
    bool is_used;
    bool is_brief;   // Written and then read, with no way into the code between.
    int next_ending; // 1 + another brief register whose life ends at the same op, or 0.
} Life;

typedef struct {
    int *label_count; // [op] How many branch targets there are up to here.
    int *loop_end;    // [op] The last op that branches back to here, or 0.
    Life *lives;
} Survey;

static void note_use(Life *life, int op, bool sets_it) {
    if (!life->is_used)
        *life = (Life){.first = op, .is_used = true, .is_brief = sets_it};
    life->last = op;
}

static Survey survey_new(const Routine *routine) {
    Survey survey = {memory_new(routine->op_count, sizeof(int)),
                     memory_new(routine->op_count, sizeof(int)),
                     memory_new(routine->function->register_count + 1, sizeof(Life))};
    for (int i = 0; i < routine->op_count; i++) {
        const Op *op = &routine->ops[i];
        for (int k = 0; k < op->target_count; k++) {
            int target = op->targets[k] - routine->ops;
            survey.label_count[target] = 1;
            if (target <= i)
                survey.loop_end[target] = i;
        }
        for (int k = 0; k < op->instruction.read_count; k++)
            note_use(&survey.lives[op->instruction.read[k]], i, false);
        for (int k = 0; k < op->instruction.written_count; k++)
            note_use(&survey.lives[op->instruction.written[k]], i, op->guard.bits == 0);
    }
    for (int i = 1; i < routine->op_count; i++)
        survey.label_count[i] += survey.label_count[i - 1];
    for (Life *life = survey.lives; life < survey.lives + routine->function->register_count; life++)
        life->is_brief &= survey.label_count[life->first] == survey.label_count[life->last];
    return survey;
}

// A value from before a loop that is read inside it must last to the loop's end.
static int last_needed(const Survey *survey, const Life *life, const int *heads, int head_count) {
    int last = life->last;
    for (int i = 0; i < head_count && !life->is_brief && heads[i] <= life->last; i++)
        if (heads[i] > life->first && survey->loop_end[heads[i]] > last)
            last = survey->loop_end[heads[i]];
    return last;
}

static int estimate_live(Decoder *decoder, const Survey *survey) {
    const Routine *routine = decoder->routine;
    const RegisterUse *registers = decoder->registers;
    int *change = memory_new(routine->op_count, sizeof *change);
    int *heads = memory_new(routine->op_count, sizeof *heads), head_count = 0;
    for (int i = 0; i < routine->op_count; i++)
        if (survey->loop_end[i] > 0)
            heads[head_count++] = i;
    for (int i = 0; i < routine->function->register_count; i++) {
        if (!survey->lives[i].is_brief && !decoder_charge(decoder, head_count))
            break;
        int words = registers[i].is_predicate ? 0 : 1 + registers[i].is_wide;
        change[survey->lives[i].first] += words;
        change[last_needed(survey, &survey->lives[i], heads, head_count)] -= words;
    }
    int live = 0, most = 0;
    for (int i = 0; i < routine->op_count; i++) {
        live += change[i];
        most = live > most ? live : most;
    }
    free(change);
    free(heads);
    return most;
}

static uint32_t new_rows(Routine *routine, const RegisterUse *use) {
    uint32_t row = routine->rows;
    routine->rows += 1 + use->is_wide;
    return row;
}

// Rows are freed only after the op that last reads them, so no result overlaps a source.
static void share_rows(Routine *routine, RegisterUse *registers, Life *lives) {
    int count = routine->function->register_count, spare_count[2] = {0, 0};
    int *ending = memory_new(routine->op_count, sizeof *ending);
    uint32_t *spare[2] = {memory_new(count + 1, sizeof(uint32_t)),
                          memory_new(count + 1, sizeof(uint32_t))};
    for (int i = 0; i < routine->op_count; i++) {
        const Instruction *instruction = &routine->ops[i].instruction;
        for (int k = 0; k < instruction->written_count; k++) {
            RegisterUse *use = &registers[instruction->written[k]];
            Life *life = &lives[instruction->written[k]];
            if (!life->is_brief || use->row != 0)
                continue;
            int *spares = &spare_count[use->is_wide];
            use->row = *spares > 0 ? spare[use->is_wide][--*spares] : new_rows(routine, use);
            life->next_ending = ending[life->last];
            ending[life->last] = instruction->written[k] + 1;
        }
        for (int next = ending[i]; next != 0; next = lives[next - 1].next_ending) {
            const RegisterUse *use = &registers[next - 1];
            spare[use->is_wide][spare_count[use->is_wide]++] = use->row;
        }
    }
    free(ending);
    free(spare[0]);
    free(spare[1]);
}

void registers_allocate(Decoder *decoder) {
    Routine *routine = decoder->routine;
    RegisterUse *registers = decoder->registers;
    Survey survey = survey_new(routine);
    share_rows(routine, registers, survey.lives);
    for (int i = 0; i < routine->function->register_count; i++)
        if (survey.lives[i].is_used && !survey.lives[i].is_brief)
            registers[i].row = new_rows(routine, &registers[i]);
    routine->live_registers = estimate_live(decoder, &survey);
    free(survey.label_count);
    free(survey.loop_end);
    free(survey.lives);
}
