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
} Kind;

// A line of a kernel, or of the host's code. Site 0 is the unknown line.
typedef struct {
    char *file;
    int line;
    uint8_t ranks[KIND_COUNT]; // Of the best finding so far, or 0.
} Site;

typedef enum { HOLD_NOT, HOLD_FOR_KERNEL, HOLD_FOR_STREAMS } Hold;

typedef struct {
    Kind kind;
    int site, other_site;
    int rank; // While it is held, one of a higher rank replaces it. At least 1.
    Hold hold;
    Text summary, advice;
} Report;

typedef struct {
    Stack stack;
    int site;
} CallSite;

typedef struct {
    Site *sites;
    int site_count;
    CallSite *calls; // Finding a stack's line is slow, so the answers are kept.
    size_t call_count;
    Report *held;
    size_t held_count;
} Findings;

void findings_init(Findings *findings);
void findings_free(Findings *findings);

int findings_site(Findings *findings, const char *file, int line);
int findings_call_site(Findings *findings, const Stack *stack);

// Ask before wording a report: a faulty line may run millions of times.
static inline bool findings_want(const Findings *findings, const Report *report) {
    return findings->sites[report->site].ranks[report->kind] < report->rank;
}

// Takes over the report's texts.
void findings_add(Findings *findings, Report *report);
// Another finding explains this kind at this line: drop it if it is held, and want it no more.
void findings_explain(Findings *findings, Kind kind, int site);
// Sends what was held for no longer than this.
void findings_release(Findings *findings, Hold hold);
