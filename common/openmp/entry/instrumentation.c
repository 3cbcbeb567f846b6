// The calls that gcc inserts for -fsanitize-coverage=trace-pc, and for plain accesses under
// -fsanitize=thread.
#include "common/openmp/entry/probe.h"
#include "common/openmp/runtime/scheduler.h"
#include "common/openmp/runtime/steps.h"

__attribute__((noinline)) static void sample_step(CodeOffset code) {
    if (steps_sample(probe_runtime(), code))
        scheduler_yield(probe_runtime());
}

// Called at the start of every basic block.
void __sanitizer_cov_trace_pc(void) {
    if (probe_has_started() && steps_count_one(probe_runtime()))
        sample_step(CALLER);
}

// Every instrumented file calls this before main. The probe has already started: see probe.c.
void __tsan_init(void) {}

static inline void check_access(const void *address, size_t bytes, unsigned flags,
                                CodeOffset code) {
    if (probe_has_started())
        checks_access(probe_checks(), address, bytes, flags, code);
}

#define ACCESS_CALLS(kind, bytes)                                                                  \
    void __tsan_##kind##read##bytes(const void *address) {                                         \
        if (probe_has_started())                                                                   \
            checks_read(probe_checks(), address, bytes, CALLER);                                   \
    }                                                                                              \
    void __tsan_##kind##write##bytes(const void *address) {                                        \
        check_access(address, bytes, ACCESS_WRITE, CALLER);                                        \
    }
ACCESS_CALLS(, 1)
ACCESS_CALLS(, 2)
ACCESS_CALLS(, 4)
ACCESS_CALLS(, 8)
ACCESS_CALLS(, 16)
ACCESS_CALLS(unaligned_, 2)
ACCESS_CALLS(unaligned_, 4)
ACCESS_CALLS(unaligned_, 8)
ACCESS_CALLS(unaligned_, 16)

void __tsan_read_range(const void *address, size_t bytes) {
    check_access(address, bytes, 0, CALLER);
}

void __tsan_write_range(const void *address, size_t bytes) {
    check_access(address, bytes, ACCESS_WRITE, CALLER);
}
