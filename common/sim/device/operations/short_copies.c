#include "common/sim/device/operations/short_copies.h"

#include "common/base/memory.h"
#include "common/sim/device/state/host_arrays.h"
#include "common/sim/device/state/report.h"

typedef struct {
    const Allocation *on_device;
    CopyKind direction;
    size_t bytes;
    ApiCall call;
    bool is_cleared; // Another copy of this array went the same way.
} PartialCopy;

// A program that repeats the mistake without end is told of its first few.
enum { MOST_PARTIAL_COPIES = 16 };

struct ShortCopies {
    PartialCopy partials[MOST_PARTIAL_COPIES];
    int count;
};

ShortCopies *short_copies_new(void) {
    return memory_new(1, sizeof(ShortCopies));
}

static bool is_array_of(const Simulator *sim, const Allocation *allocation, uint64_t address,
                        const HostBlock *block, size_t bytes) {
    HostArray array;
    if (allocation != NULL)
        return allocation->address == address && allocation->bytes == bytes;
    return host_arrays_find(sim->host_arrays, address, block, &array) && array.address == address &&
           array.bytes == bytes;
}

void short_copies_watch(Simulator *sim, const Copy *copy) {
    ShortCopies *copies = sim->short_copies;
    CopyKind direction = copy_direction(copy);
    if (direction != COPY_HOST_TO_DEVICE && direction != COPY_DEVICE_TO_HOST)
        return;
    const Allocation *on_device = direction == COPY_HOST_TO_DEVICE ? copy->to : copy->from;
    for (PartialCopy *partial = copies->partials; partial < copies->partials + copies->count;
         partial++)
        if (partial->on_device == on_device && partial->direction == direction) {
            partial->is_cleared = true;
            return;
        }
    const Transfer *transfer = &copy->transfer;
    size_t whole = on_device->bytes, bytes = transfer->row_bytes;
    if (copies->count < MOST_PARTIAL_COPIES && transfer->rows == 1 &&
        (whole == 4 * bytes || whole == 8 * bytes) &&
        is_array_of(sim, copy->to, transfer->to, &copy->to_block, whole) &&
        is_array_of(sim, copy->from, transfer->from, &copy->from_block, whole))
        copies->partials[copies->count++] =
            (PartialCopy){on_device, direction, bytes, sim->call, false};
}

void short_copies_report(Simulator *sim) {
    ShortCopies *copies = sim->short_copies;
    for (const PartialCopy *partial = copies->partials; partial < copies->partials + copies->count;
         partial++)
        if (!partial->is_cleared)
            report(sim,
                   &(HostFinding){
                       .kind = "short-copy", .severity = SEVERITY_NOTE, .at = &partial->call.stack},
                   "%s copies %zu bytes between two arrays of %zu, and nothing copies the rest\n"
                   "That is exactly 1/%zu of them. The size is in bytes: for n items, give n * "
                   "sizeof(item).",
                   partial->call.name, partial->bytes, partial->on_device->bytes,
                   partial->on_device->bytes / partial->bytes);
    copies->count = 0;
}
