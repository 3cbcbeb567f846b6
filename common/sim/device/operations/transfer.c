#include "common/sim/device/operations/transfer.h"

#include "common/sim/device/operations/short_copies.h"
#include "common/sim/device/sample/sampler.h"
#include "common/sim/device/state/host_link.h"
#include "common/sim/device/state/host_view.h"
#include "common/sim/device/state/waits.h"
#include "common/sim/model/dataflow/dataflow.h"

static bool is_shared_with_host(const Allocation *allocation) {
    return allocation != NULL && allocation->on_host;
}

// In our own memory if there is an allocation, and otherwise in the program's.
static PitchedMemory rows_at(const Allocation *allocation, uint64_t address, size_t row_bytes,
                             size_t pitch) {
    if (allocation != NULL)
        address += (uintptr_t)allocation->storage - allocation->address;
    return (PitchedMemory){address, row_bytes, pitch};
}

// Tells the host's view of one side's rows: before the work if `work` is NULL, else after it.
static void share_rows(Simulator *sim, const StreamWork *work, const Copy *copy,
                       bool is_destination) {
    Allocation *allocation = is_destination ? copy->to : copy->from;
    if (!is_shared_with_host(allocation))
        return;
    const Transfer *transfer = &copy->transfer;
    size_t start = (is_destination ? transfer->to : transfer->from) - allocation->address;
    ByteRange range = {start, start + copy_extent(transfer, is_destination ? transfer->to_pitch
                                                                           : transfer->from_pitch)};
    if (work == NULL)
        host_view_send(sim, allocation, range);
    else
        host_view_use(sim, work, allocation, range, is_destination);
}

static void move_bytes(Simulator *sim, const Copy *copy) {
    const Transfer *transfer = &copy->transfer;
    size_t row_bytes = transfer->row_bytes, bytes = row_bytes * transfer->rows;
    PitchedMemory to = rows_at(copy->to, transfer->to, row_bytes, transfer->to_pitch);
    PitchedMemory from = rows_at(copy->from, transfer->from, row_bytes, transfer->from_pitch);
    if (copy->to != NULL && copy->from != NULL)
        pitched_move(to, from, bytes);
    else if (copy->to != NULL)
        host_link_read(sim->host, to, from, bytes, false);
    else if (copy->from != NULL)
        host_link_write(sim->host, to, from, bytes, false);
    else
        host_link_move(sim->host, to, from, bytes);
}

static void set_bytes(const Copy *set, int value) {
    const Transfer *transfer = &set->transfer;
    unsigned char *first = set->to->storage + (transfer->to - set->to->address);
    for (size_t row = 0; row < transfer->rows; row++)
        heap_fill(first + row * transfer->to_pitch, value, transfer->row_bytes);
}

// A set is a copy with no source.
static void run_transfer(Simulator *sim, const StreamWork *work, const Copy *copy, int value) {
    const Transfer *transfer = &copy->transfer;
    if (sim->sampler != NULL && !sampler_transfer(sim->sampler, transfer))
        return;
    if (sim->checks != NULL)
        checks_transfer(sim->checks, work->stream->progress.timeline, transfer, &sim->call.stack);
    share_rows(sim, NULL, copy, false);
    if (transfer->rows > 1) // The gaps between rows are delivered with them.
        share_rows(sim, NULL, copy, true);
    if (transfer->from == 0)
        set_bytes(copy, value);
    else
        move_bytes(sim, copy);
    if (sim->dataflow != NULL)
        dataflow_copy(sim->dataflow, (CopySide){copy->to, transfer->to, transfer->to_pitch},
                      (CopySide){copy->from, transfer->from, transfer->from_pitch},
                      transfer->row_bytes, transfer->rows);
    share_rows(sim, work, copy, false);
    share_rows(sim, work, copy, true);
}

static Copy copy_of(const CopyArguments *copy) {
    return (Copy){.transfer = {.to = (uintptr_t)copy->to,
                               .from = (uintptr_t)copy->from,
                               .row_bytes = copy->row_bytes,
                               .rows = copy->rows,
                               .to_pitch = copy->to_pitch,
                               .from_pitch = copy->from_pitch},
                  .kind = copy->kind,
                  .to_block = copy->to_block,
                  .from_block = copy->from_block};
}

static bool stays_on_host(const Allocation *allocation) {
    return allocation == NULL || (allocation->on_host && allocation->kind != ALLOCATION_MANAGED);
}

// As on hardware, whatever the call's name: a copy within the device never blocks the host. One to
// ordinary host memory, or from the host to the host, always does.
static bool blocks_host(const Copy *copy, bool is_async) {
    bool within_device =
        copy->to != NULL && !copy->to->on_host && copy->from != NULL && !copy->from->on_host;
    return copy->to == NULL || (!is_async && !within_device) ||
           (stays_on_host(copy->from) && stays_on_host(copy->to));
}

cudaError_t transfer_copy(Simulator *sim, const ApiArguments *arguments) {
    Copy copy = copy_of(&arguments->copy);
    bool is_async = arguments->copy.is_async;
    CudaStream *stream;
    cudaError_t error = queue_find_stream(sim, arguments->stream, &stream);
    if (error == cudaSuccess)
        error = copy_check(sim, &copy);
    if (error != cudaSuccess)
        return error;
    size_t bytes = copy.transfer.row_bytes * copy.transfer.rows;
    if (bytes == 0)
        return cudaSuccess;
    StreamWork work = queue_begin(sim, stream);
    if (work.runs) {
        short_copies_watch(sim, &copy);
        run_transfer(sim, &work, &copy, 0);
        ModelCopy modelled = {
            .written = (CopyKind)copy.kind,
            .direction = copy_direction(&copy),
            .to = copy.transfer.to,
            .from = copy.transfer.from,
            .bytes = bytes,
            .pinned = copy.to != NULL && copy.from != NULL,
            .async = is_async,
        };
        queue_end(sim, &work, model_copy(sim->model, &modelled, work.not_before),
                  is_shared_with_host(copy.to));
    }
    return blocks_host(&copy, is_async) ? wait_for_stream(sim, stream) : cudaSuccess;
}

cudaError_t transfer_set(Simulator *sim, const ApiArguments *arguments) {
    Copy set = copy_of(&arguments->copy);
    set.transfer.from = 0;
    Transfer transfer = set.transfer;
    bool is_async = arguments->copy.is_async;
    CudaStream *stream;
    cudaError_t error = queue_find_stream(sim, arguments->stream, &stream);
    if (error != cudaSuccess || transfer.row_bytes == 0 || transfer.rows == 0)
        return error;
    error = copy_check_set(sim, &set);
    if (error != cudaSuccess)
        return error;
    StreamWork work = queue_begin(sim, stream);
    if (work.runs) {
        run_transfer(sim, &work, &set, arguments->value);
        queue_end(sim, &work,
                  model_set(sim->model, transfer.row_bytes * transfer.rows, work.not_before),
                  false);
    }
    return !is_async && set.to->on_host ? wait_for_stream(sim, stream) : cudaSuccess;
}
