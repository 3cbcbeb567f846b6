// Sends each finding once for its kind and line, and holds back those that may yet be bettered.
//
// A missing barrier first shows as a read of unwritten memory, then as a race within a warp, and
// only then as the race between warps that it is. The learner should hear of the last alone.
#pragma once

#include "common/base/text.h"
#include "common/harness/evidence.h"
#include "common/sim/ptx/module.h"

typedef enum {
    KIND_OUT_OF_BOUNDS,
    KIND_MISALIGNED,
    KIND_USE_AFTER_FREE,
    KIND_NULL_POINTER,
    KIND_HOST_POINTER,
    KIND_WILD_POINTER,
    KIND_UNWRITTEN_READ,
    KIND_UNWRITTEN_COPY,
    KIND_SHARED_RACE,
    KIND_GLOBAL_RACE,
    KIND_STREAM_RACE,
    KIND_SAME_VALUE,
    KIND_DIVERGENT_BARRIER,
    KIND_WARP_MASK,
    KIND_DEADLOCK,
    KIND_ENDLESS_LOOP,
    KIND_ASSERT,
    KIND_TRAP,
    KIND_STACK_OVERFLOW,
    KIND_UNSUPPORTED,
    KIND_COUNT,
} CheckKind;

// A line of a kernel, or of the host's code. Site 0 is the unknown line.
typedef struct {
    char *file;
    int line;
    uint8_t priorities[KIND_COUNT]; // Of the best finding so far, or 0.
} FindingLine;

typedef enum { DELAY_NONE, DELAY_TO_KERNEL_END, DELAY_TO_HOST_WAIT } FindingDelay;

typedef struct {
    CheckKind kind;
    int line_id, other_line_id;
    int priority; // While it is held, one of a higher rank replaces it. At least 1.
    FindingDelay delay;
    Text summary, advice;
} PendingFinding;

typedef struct {
    Stack stack;
    int line_id;
} StackLine;

typedef struct {
    FindingLine *lines;
    int line_count;
    StackLine *calls; // Finding a stack's line is slow, so the answers are kept.
    size_t call_count;
    PendingFinding *delayed;
    size_t delayed_count;
} FindingFilter;

void findings_init(FindingFilter *findings);
void findings_free(FindingFilter *findings);

int findings_line_id(FindingFilter *findings, const char *file, int line);
int findings_line_of_stack(FindingFilter *findings, const Stack *stack);

// Ask before wording a report: a faulty line may run millions of times.
static inline bool findings_want(const FindingFilter *findings, const PendingFinding *finding) {
    return findings->lines[finding->line_id].priorities[finding->kind] < finding->priority;
}

// Takes over the report's texts.
void findings_add(FindingFilter *findings, PendingFinding *finding);
// Another finding explains this kind at this line: drop it if it is held, and want it no more.
void findings_suppress(FindingFilter *findings, CheckKind kind, int line_id);
// Sends what was held for no longer than this.
void findings_send_delayed(FindingFilter *findings, FindingDelay delay);
