#include "common/sim/model/hardware/resource_schedule.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/model/hardware/min_max.h"

// Engines are never this many separate pieces of work apart, so older ones can be forgotten.
enum { SPANS_KEPT = 4096 };

// Returns how much of the span was covered already.
static double spans_add(Spans *spans, Span span) {
    if (spans->items == NULL)
        spans->items = memory_new(SPANS_KEPT, sizeof(Span));
    Span *items = spans->items;
    if (spans->count == SPANS_KEPT) {
        spans->count /= 2;
        memmove(items, items + spans->count, spans->count * sizeof(Span));
    }
    size_t after = spans->count;
    while (after > 0 && items[after - 1].start > span.end)
        after--;
    size_t first = after;
    Span joined = span;
    double covered = 0;
    for (; first > 0 && items[first - 1].end >= span.start; first--) {
        Span old = items[first - 1];
        covered += smaller(old.end, span.end) - larger(old.start, span.start);
        joined = (Span){smaller(old.start, joined.start), larger(old.end, joined.end)};
    }
    memmove(items + first + 1, items + after, (spans->count - after) * sizeof(Span));
    items[first] = joined;
    spans->count = first + 1 + spans->count - after;
    return covered;
}

double engines_place(Engines *engines, Engine engine, double not_before, double seconds) {
    double start = larger(not_before, engines->free_at[engine]);
    Span span = {start, start + seconds};
    // Time that is new to this sort of work, but not to the device, is overlap.
    double with_any = spans_add(&engines->working, span);
    double with_own_sort = engine == ENGINE_KERNELS ? 0 : spans_add(&engines->copying, span);
    engines->overlap_seconds += larger(with_any - with_own_sort, 0);
    return engines->free_at[engine] = span.end;
}

double engines_end(const Engines *engines) {
    double end = engines->host;
    for (int engine = 0; engine < ENGINE_COUNT; engine++)
        end = larger(end, engines->free_at[engine]);
    return end;
}

void engines_free(Engines *engines) {
    free(engines->copying.items);
    free(engines->working.items);
}
