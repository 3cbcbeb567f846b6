#include "common/sim/model/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/memory.h"
#include "common/harness/evidence.h"
#include "common/sim/model/hardware/min_max.h"
#include "common/sim/model/hardware/resource_schedule.h"
#include "common/sim/model/kernel/launch_timer.h"
#include "common/sim/model/totals.h"

struct Model {
    DeviceProfile profile;
    Ledger ledger;
    Totals totals;
    Traffic traffic;
    Engines engines;
    double case_start;
    FILE *rows;
    // Of the launch that is running.
    const KernelLaunch *launch;
    Stopwatch *stopwatch;
    uint64_t counts_before[KERNEL_COUNTS];
};

static void write_heading(FILE *rows) {
    fputs("kernel,blocks,threads_per_block,modelled_seconds", rows);
    for (int count = 0; count < KERNEL_COUNTS; count++)
        fprintf(rows, ",%s", ledger_count_name(count));
    fputs(",format_version\n", rows);
    fflush(rows);
}

// A kernel's name is a C identifier, so no field needs quoting.
static void write_row(const Model *model, double seconds) {
    const KernelLaunch *launch = model->launch;
    uint64_t counts[KERNEL_COUNTS] = {0};
    ledger_sum(&model->ledger, counts);
    fprintf(model->rows, "%s,%.0f,%.0f,%.6g", launch->kernel->function->source_name,
            dim3_volume(launch->grid), dim3_volume(launch->block), seconds);
    for (int count = 0; count < KERNEL_COUNTS; count++)
        fprintf(model->rows, ",%" PRIu64, counts[count] - model->counts_before[count]);
    fputs(",1\n", model->rows);
    fflush(model->rows);
}

Model *model_new(const DeviceProfile *profile, const char *rows_path) {
    FILE *rows = rows_path ? fopen(rows_path, "we") : NULL;
    if (rows_path != NULL && rows == NULL)
        return NULL;
    if (rows != NULL)
        write_heading(rows);
    Model *model = memory_new(1, sizeof *model);
    model->profile = *profile;
    model->rows = rows;
    model->traffic = traffic_new(&model->profile, &model->ledger);
    return model;
}

void model_free(Model *model) {
    if (model->rows != NULL)
        fclose(model->rows);
    traffic_free(&model->traffic);
    engines_free(&model->engines);
    ledger_free(&model->ledger);
    free(model);
}

void model_name_array(Model *model, const char *name, uint64_t address, size_t bytes) {
    ledger_name_array(&model->ledger, name, address, bytes);
}

void model_begin(Model *model) {
    ledger_clear(&model->ledger);
    model->totals = (Totals){0};
    model->case_start = model->engines.host = engines_end(&model->engines);
    model->engines.overlap_seconds = 0;
    traffic_empty_caches(&model->traffic);
}

void model_report(Model *model) {
    model->totals.modelled_seconds = engines_end(&model->engines) - model->case_start;
    model->totals.overlap_seconds = model->engines.overlap_seconds;
    if (evidence_wanted()) {
        totals_report(&model->totals, &model->ledger, &model->profile);
        ledger_report(&model->ledger);
    }
    ledger_free(&model->ledger);
}

void model_count(Model *model, CallCount count, double amount) {
    model->totals.calls[count] += amount;
}

void model_device_bytes(Model *model, int64_t change) {
    Totals *totals = &model->totals;
    totals->device_bytes += change;
    totals->peak_device_bytes = larger(totals->peak_device_bytes, totals->device_bytes);
}

double model_submit(Model *model) {
    return model->engines.host += model->profile.call_seconds;
}

void model_wait(Model *model, double until) {
    model->engines.host = larger(model->engines.host, until);
}

static double seconds_for(const Model *model, double cycles) {
    return cycles / (model->profile.clock_khz * 1e3);
}

// Copies within the device, and sets, are kernels of the driver's.
static double move_on_device(Model *model, double bytes, double not_before) {
    double cycles = bytes / SECTOR_BYTES * model->profile.cost.dram_sector;
    double seconds = model->profile.launch_seconds + seconds_for(model, cycles);
    model->totals.copy_seconds += seconds;
    return engines_place(&model->engines, ENGINE_KERNELS, not_before, seconds);
}

static double move_over_link(Model *model, double bytes, bool to_device, LinkRates rates,
                             double not_before) {
    const DeviceProfile *profile = &model->profile;
    double seconds = profile->copy_seconds + bytes / (to_device ? rates.to_device : rates.to_host);
    Engine engine = profile->copy_engines == 0                ? ENGINE_KERNELS
                    : to_device || profile->copy_engines == 1 ? ENGINE_TO_DEVICE
                                                              : ENGINE_TO_HOST;
    model->totals.copy_seconds += seconds;
    return engines_place(&model->engines, engine, not_before, seconds);
}

static void count_named_copy(Ledger *ledger, const ModelCopy *copy) {
    int from = ledger_find_array(ledger, copy->from), to = ledger_find_array(ledger, copy->to);
    if (from != NO_ARRAY) {
        ledger->arrays[from].bytes_copied_out += copy->bytes;
        if (copy->direction == COPY_HOST_TO_DEVICE)
            ledger->arrays[from].bytes_to_device += copy->bytes;
    }
    if (to != NO_ARRAY) {
        ledger->arrays[to].bytes_copied_in += copy->bytes;
        if (copy->direction == COPY_DEVICE_TO_HOST)
            ledger->arrays[to].bytes_from_device += copy->bytes;
    }
}

double model_copy(Model *model, const ModelCopy *copy, double not_before) {
    const DeviceProfile *profile = &model->profile;
    totals_add_copy(&model->totals, copy);
    count_named_copy(&model->ledger, copy);
    if (copy->direction == COPY_DEVICE_TO_DEVICE)
        return move_on_device(model, 2.0 * copy->bytes, not_before);
    if (copy->direction == COPY_HOST_TO_HOST) {
        model_wait(model, not_before);
        return model->engines.host += copy->bytes / profile->host_bytes_a_second;
    }
    double end = move_over_link(model, copy->bytes, copy->direction == COPY_HOST_TO_DEVICE,
                                copy->pinned ? profile->pinned : profile->pageable, not_before);
    // The host itself feeds pageable memory through a pinned buffer, even in an Async call.
    if (!copy->pinned)
        model_wait(model, end);
    return end;
}

double model_set(Model *model, size_t bytes, double not_before) {
    model->totals.set_bytes += bytes;
    return move_on_device(model, bytes, not_before);
}

void model_add_host_range(Model *model, uint64_t address, size_t bytes, bool managed) {
    remote_add(&model->traffic.remote, address, bytes, managed);
}

void model_remove_host_range(Model *model, uint64_t address) {
    remote_remove(&model->traffic.remote, address);
}

double model_prefetch(Model *model, uint64_t address, size_t bytes, bool to_device,
                      double not_before) {
    model->totals.prefetches++;
    model->totals.prefetched_bytes += bytes;
    size_t moved = remote_move(&model->traffic.remote, address, bytes, to_device);
    return move_over_link(model, moved, to_device, model->profile.pinned, not_before);
}

void model_launch_begin(Model *model, KernelLaunch *launch) {
    double now = larger(model->engines.host, model->engines.free_at[ENGINE_KERNELS]);
    model->launch = launch;
    model->stopwatch =
        stopwatch_start(launch, &model->traffic, now * model->profile.clock_khz * 1e3);
    for (int count = 0; count < KERNEL_COUNTS; count++)
        model->counts_before[count] = 0;
    if (model->rows != NULL)
        ledger_sum(&model->ledger, model->counts_before);
}

double model_launch_end(Model *model, double not_before) {
    const DeviceProfile *profile = &model->profile;
    LaunchTime time = stopwatch_stop(model->stopwatch);
    model->stopwatch = NULL;
    double faulted_bytes = model->traffic.load.faulted_bytes;
    double seconds = profile->launch_seconds + seconds_for(model, time.cycles) +
                     faulted_bytes / (64 << 10) * profile->fault_seconds;
    totals_add_launch(&model->totals, model->launch, &time);
    model->totals.faulted_bytes += faulted_bytes;
    model->totals.kernel_seconds += seconds;
    if (model->rows != NULL)
        write_row(model, seconds);
    return engines_place(&model->engines, ENGINE_KERNELS, not_before, seconds);
}

void model_printed(Model *model, size_t bytes) {
    if (model->stopwatch != NULL)
        stopwatch_account(model->stopwatch)->counts[PRINTF_BYTES] += bytes;
}
