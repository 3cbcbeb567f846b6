// gcc's calls for loops and sections. It has a function for each combination of schedule, index
// type and clause, and macros generate them here.
#include "common/openmp/entry/probe.h"
#include "common/openmp/runtime/loops.h"
#include "common/openmp/runtime/teams.h"

static bool begin(LoopDescription description, uint64_t *first, uint64_t *after) {
    loops_begin(probe_runtime(), &description);
    return loops_next(probe_runtime(), first, after);
}

// A parallel region that holds only one loop.
typedef struct {
    void (*body)(void *);
    void *data;
    LoopDescription description;
} CombinedLoop;

static void run_combined(void *argument) {
    CombinedLoop *loop = argument;
    loops_begin(probe_runtime(), &loop->description);
    loop->body(loop->data);
    loops_leave(probe_runtime());
}

static void begin_with_team(CombinedLoop loop, unsigned wanted) {
    teams_run(probe_runtime(), run_combined, &loop, wanted, loop.description.code);
}

#define DESCRIBE(its_range, kind, chunk, in_order)                                                 \
    ((LoopDescription){                                                                            \
        .range = (its_range), .schedule = {kind, chunk}, .ordered = (in_order), .code = CALLER})

#define NEXT_CALLS(name)                                                                           \
    bool GOMP_loop_##name##_next(uint64_t *first, uint64_t *after) {                               \
        return loops_next(probe_runtime(), first, after);                                          \
    }                                                                                              \
    bool GOMP_loop_ull_##name##_next(uint64_t *first, uint64_t *after) {                           \
        return loops_next(probe_runtime(), first, after);                                          \
    }

#define CALLS_WITH_CHUNK(name, kind, in_order)                                                     \
    NEXT_CALLS(name)                                                                               \
    bool GOMP_loop_##name##_start(long start, long end, long step, long chunk, uint64_t *first,    \
                                  uint64_t *after) {                                               \
        return begin(DESCRIBE(loops_range(start, end, step), kind, chunk, in_order), first,        \
                     after);                                                                       \
    }                                                                                              \
    bool GOMP_loop_ull_##name##_start(bool up, uint64_t start, uint64_t end, uint64_t step,        \
                                      uint64_t chunk, uint64_t *first, uint64_t *after) {          \
        LoopRange range = loops_unsigned_range(up, start, end, step);                              \
        return begin(DESCRIBE(range, kind, chunk, in_order), first, after);                        \
    }                                                                                              \
    void GOMP_parallel_loop_##name(void (*body)(void *), void *data, unsigned wanted, long start,  \
                                   long end, long step, long chunk) {                              \
        LoopDescription description =                                                              \
            DESCRIBE(loops_range(start, end, step), kind, chunk, in_order);                        \
        begin_with_team((CombinedLoop){body, data, description}, wanted);                          \
    }

#define RUNTIME_CALLS(name, in_order)                                                              \
    NEXT_CALLS(name)                                                                               \
    bool GOMP_loop_##name##_start(long start, long end, long step, uint64_t *first,                \
                                  uint64_t *after) {                                               \
        LoopRange range = loops_range(start, end, step);                                           \
        return begin(DESCRIBE(range, SCHEDULE_RUNTIME, 0, in_order), first, after);                \
    }                                                                                              \
    bool GOMP_loop_ull_##name##_start(bool up, uint64_t start, uint64_t end, uint64_t step,        \
                                      uint64_t *first, uint64_t *after) {                          \
        LoopRange range = loops_unsigned_range(up, start, end, step);                              \
        return begin(DESCRIBE(range, SCHEDULE_RUNTIME, 0, in_order), first, after);                \
    }                                                                                              \
    void GOMP_parallel_loop_##name(void (*body)(void *), void *data, unsigned wanted, long start,  \
                                   long end, long step) {                                          \
        LoopDescription description =                                                              \
            DESCRIBE(loops_range(start, end, step), SCHEDULE_RUNTIME, 0, in_order);                \
        begin_with_team((CombinedLoop){body, data, description}, wanted);                          \
    }

CALLS_WITH_CHUNK(static, SCHEDULE_STATIC, false)
CALLS_WITH_CHUNK(dynamic, SCHEDULE_DYNAMIC, false)
CALLS_WITH_CHUNK(guided, SCHEDULE_GUIDED, false)
CALLS_WITH_CHUNK(nonmonotonic_dynamic, SCHEDULE_DYNAMIC, false)
CALLS_WITH_CHUNK(nonmonotonic_guided, SCHEDULE_GUIDED, false)
CALLS_WITH_CHUNK(ordered_static, SCHEDULE_STATIC, true)
CALLS_WITH_CHUNK(ordered_dynamic, SCHEDULE_DYNAMIC, true)
CALLS_WITH_CHUNK(ordered_guided, SCHEDULE_GUIDED, true)
RUNTIME_CALLS(runtime, false)
RUNTIME_CALLS(nonmonotonic_runtime, false)
RUNTIME_CALLS(maybe_nonmonotonic_runtime, false)
RUNTIME_CALLS(ordered_runtime, true)

// The general form, for `scan` and lastprivate(conditional:). `*shared` holds a size, which is
// replaced with the address of that much memory. If `first` is NULL, gcc divides the loop itself.
bool GOMP_loop_start(long start, long end, long step, long kind, long chunk, uint64_t *first,
                     uint64_t *after, const void *task_reductions, void **shared) {
    if (task_reductions != NULL)
        probe_stop_unsupported(CALLER, "reduction(task, ...)");
    kind &= SCHEDULE_KIND_MASK; // Here, SCHEDULE_AUTO is a second code for SCHEDULE_RUNTIME.
    LoopDescription description =
        DESCRIBE(loops_range(start, end, step), kind % SCHEDULE_AUTO, chunk, false);
    description.shared_bytes = shared ? (size_t)*shared : 0;
    void *memory = loops_begin(probe_runtime(), &description);
    if (shared != NULL)
        *shared = memory;
    return first == NULL || loops_next(probe_runtime(), first, after);
}

// Sections are a dynamic loop over the numbers from 1.
static LoopDescription describe_sections(unsigned count, CodeOffset code) {
    return (LoopDescription){
        {1, 1, count}, {SCHEDULE_DYNAMIC, 1}, .is_sections = true, .code = code};
}

unsigned GOMP_sections_next(void) {
    uint64_t first, after;
    return loops_next(probe_runtime(), &first, &after) ? first : 0;
}

unsigned GOMP_sections_start(unsigned count) {
    LoopDescription description = describe_sections(count, CALLER);
    loops_begin(probe_runtime(), &description);
    return GOMP_sections_next();
}

void GOMP_parallel_sections(void (*body)(void *), void *data, unsigned wanted, unsigned count) {
    begin_with_team((CombinedLoop){body, data, describe_sections(count, CALLER)}, wanted);
}

#define END_CALLS(name)                                                                            \
    void GOMP_##name##_end_nowait(void) {                                                          \
        loops_leave(probe_runtime());                                                              \
    }                                                                                              \
    void GOMP_##name##_end(void) {                                                                 \
        loops_leave(probe_runtime());                                                              \
        teams_barrier(probe_runtime(), CALLER);                                                    \
    }                                                                                              \
    bool GOMP_##name##_end_cancel(void) {                                                          \
        loops_leave(probe_runtime());                                                              \
        teams_barrier(probe_runtime(), CALLER);                                                    \
        return false;                                                                              \
    }
END_CALLS(loop)
END_CALLS(sections)

void GOMP_ordered_start(void) {
    loops_begin_ordered(probe_runtime(), CALLER);
}

void GOMP_ordered_end(void) {
    loops_end_ordered(probe_runtime());
}
