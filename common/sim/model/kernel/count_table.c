#include "common/sim/model/kernel/count_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"
#include "common/harness/evidence.h"

static const char *const count_names[KERNEL_COUNTS] = {
    [GLOBAL_LOADS] = "global_loads",
    [GLOBAL_STORES] = "global_stores",
    [GLOBAL_ATOMICS] = "global_atomics",
    [GLOBAL_LOAD_REQUESTS] = "global_load_requests",
    [GLOBAL_STORE_REQUESTS] = "global_store_requests",
    [GLOBAL_LOAD_BYTES] = "global_load_bytes",
    [GLOBAL_STORE_BYTES] = "global_store_bytes",
    [GLOBAL_LOAD_SECTORS] = "global_load_sectors",
    [GLOBAL_STORE_SECTORS] = "global_store_sectors",
    [GLOBAL_LOAD_LEAST_SECTORS] = "global_load_least_sectors",
    [GLOBAL_STORE_LEAST_SECTORS] = "global_store_least_sectors",
    [GLOBAL_LOAD_EXCESS_SECTORS] = "global_load_excess_sectors",
    [GLOBAL_STORE_EXCESS_SECTORS] = "global_store_excess_sectors",
    [WIDE_LOAD_BYTES] = "wide_load_bytes",
    [WIDE_STORE_BYTES] = "wide_store_bytes",
    [SHARED_LOADS] = "shared_loads",
    [SHARED_STORES] = "shared_stores",
    [SHARED_ATOMICS] = "shared_atomics",
    [SHARED_LOAD_REQUESTS] = "shared_load_requests",
    [SHARED_STORE_REQUESTS] = "shared_store_requests",
    [SHARED_LOAD_BYTES] = "shared_load_bytes",
    [SHARED_STORE_BYTES] = "shared_store_bytes",
    [WIDE_SHARED_LOAD_BYTES] = "wide_shared_load_bytes",
    [SHARED_BANK_CONFLICTS] = "shared_bank_conflicts",
    [CONSTANT_LOADS] = "constant_loads",
    [CONSTANT_CONFLICTS] = "constant_conflicts",
    [LOCAL_LOADS] = "local_loads",
    [LOCAL_STORES] = "local_stores",
    [INSTRUCTIONS] = "instructions",
    [THREAD_INSTRUCTIONS] = "thread_instructions",
    [IDLE_LANES] = "idle_lanes",
    [BRANCHES] = "branches",
    [DIVERGENT_BRANCHES] = "divergent_branches",
    [BARRIERS] = "barriers",
    [SHUFFLES] = "shuffles",
    [VOTES] = "votes",
    [FLOPS] = "flops",
    [PRINTF_CALLS] = "printf_calls",
    [PRINTF_BYTES] = "printf_bytes",
    [CLOCK_READS] = "clock_reads",
    [L1_SECTORS] = "l1_sectors",
    [L2_SECTORS] = "l2_sectors",
    [DRAM_SECTORS] = "dram_sectors",
    [TIMED_CYCLES] = "timed_cycles",
    [TIMED_SHARED_LOADS] = "timed_shared_loads",
    [TIMED_CONSTANT_LOADS] = "timed_constant_loads",
    [TIMED_LOCAL_LOADS] = "timed_local_loads",
    [TIMED_L1_LOADS] = "timed_l1_loads",
    [TIMED_L2_LOADS] = "timed_l2_loads",
    [TIMED_DRAM_LOADS] = "timed_dram_loads",
};

// The counts that are also given for each array, under their names without "global_".
static const KernelCount array_counts[] = {
    GLOBAL_LOAD_BYTES,          GLOBAL_STORE_BYTES,          GLOBAL_LOAD_REQUESTS,
    GLOBAL_STORE_REQUESTS,      GLOBAL_LOAD_SECTORS,         GLOBAL_STORE_SECTORS,
    GLOBAL_LOAD_EXCESS_SECTORS, GLOBAL_STORE_EXCESS_SECTORS, GLOBAL_ATOMICS,
};

const char *ledger_count_name(KernelCount count) {
    return count_names[count];
}

void ledger_name_array(Ledger *ledger, const char *name, uint64_t address, size_t bytes) {
    ledger->arrays = memory_grow(ledger->arrays, ledger->array_count, sizeof(NamedArray));
    ledger->arrays[ledger->array_count++] =
        (NamedArray){.name = text_copy(name), .address = address, .bytes = bytes};
}

int ledger_find_array(const Ledger *ledger, uint64_t address) {
    for (int i = 0; i < ledger->array_count; i++)
        if (address - ledger->arrays[i].address < ledger->arrays[i].bytes)
            return i;
    return NO_ARRAY;
}

static bool is_at(const Account *account, const char *file, int line) {
    return account->line == line &&
           (account->file && file ? strcmp(account->file, file) == 0 : account->file == file);
}

Account *ledger_account(Ledger *ledger, const PtxLocation *location, int array) {
    for (size_t i = 0; i < ledger->account_count; i++) {
        Account *account = ledger->accounts[i];
        if (account->array == array && is_at(account, location->file, location->line))
            return account;
    }
    Account *account = memory_new(1, sizeof *account);
    account->file = location->file ? text_copy(location->file) : NULL;
    account->line = location->line;
    account->array = array;
    ledger->accounts = memory_grow(ledger->accounts, ledger->account_count, sizeof(Account *));
    return ledger->accounts[ledger->account_count++] = account;
}

static void add_counts(uint64_t *totals, const Account *account) {
    for (int count = 0; count < KERNEL_COUNTS; count++)
        totals[count] += account->counts[count];
}

void ledger_sum(const Ledger *ledger, uint64_t totals[KERNEL_COUNTS]) {
    for (size_t i = 0; i < ledger->account_count; i++)
        add_counts(totals, ledger->accounts[i]);
}

// Addresses count from the start of the lowest one's 128 bytes, which keeps sectors and banks.
static void report_sample(const char *space, const Sample *sample, const Account *account) {
    if (sample->mask == 0)
        return;
    uint64_t lowest = UINT64_MAX;
    FOR_EACH_LANE(lane, sample->mask) {
        lowest = sample->address[lane] < lowest ? sample->address[lane] : lowest;
    }
    char name[64];
    snprintf(name, sizeof name, "sample.%s.bytes", space);
    evidence_count(name, sample->bytes, account->file, account->line);
    FOR_EACH_LANE(lane, sample->mask) {
        snprintf(name, sizeof name, "sample.%s.%u", space, lane);
        evidence_count(name, sample->address[lane] - (lowest & ~UINT64_C(127)), account->file,
                       account->line);
    }
}

// Every line has an account with no array, for its instructions. Its others are added to that.
static void report_line(const Ledger *ledger, const Account *line) {
    uint64_t totals[KERNEL_COUNTS] = {0};
    const Sample *worst = &line->global;
    for (size_t i = 0; i < ledger->account_count; i++) {
        const Account *account = ledger->accounts[i];
        if (!is_at(account, line->file, line->line))
            continue;
        add_counts(totals, account);
        if (worst->mask == 0 || account->global.waste > worst->waste)
            worst = &account->global;
    }
    for (int count = 0; count < KERNEL_COUNTS; count++)
        if (totals[count] > 0)
            evidence_count(count_names[count], totals[count], line->file, line->line);
    report_sample("global", worst, line);
    report_sample("shared", &line->shared, line);
}

static void report_for_array(const NamedArray *array, const char *count, double value,
                             const Account *account) {
    char *name = text_format("%s.%s", array->name, count);
    evidence_count(name, value, account ? account->file : NULL, account ? account->line : 0);
    free(name);
}

static void report_array(const Ledger *ledger, int index) {
    const NamedArray *array = &ledger->arrays[index];
    report_for_array(array, "bytes_to_device", array->bytes_to_device, NULL);
    report_for_array(array, "bytes_from_device", array->bytes_from_device, NULL);
    report_for_array(array, "bytes_copied_out", array->bytes_copied_out, NULL);
    report_for_array(array, "bytes_copied_in", array->bytes_copied_in, NULL);
    for (size_t i = 0; i < COUNT_OF(array_counts); i++) {
        const char *name = count_names[array_counts[i]] + strlen("global_");
        report_for_array(array, name, 0, NULL);
        for (size_t a = 0; a < ledger->account_count; a++) {
            const Account *account = ledger->accounts[a];
            if (account->array == index && account->counts[array_counts[i]] > 0)
                report_for_array(array, name, account->counts[array_counts[i]], account);
        }
    }
}

void ledger_report(const Ledger *ledger) {
    for (int count = 0; count < KERNEL_COUNTS; count++)
        evidence_count(count_names[count], 0, NULL, 0);
    for (size_t i = 0; i < ledger->account_count; i++)
        if (ledger->accounts[i]->array == NO_ARRAY)
            report_line(ledger, ledger->accounts[i]);
    for (int i = 0; i < ledger->array_count; i++)
        report_array(ledger, i);
}

void ledger_clear(Ledger *ledger) {
    for (size_t i = 0; i < ledger->account_count; i++) {
        free(ledger->accounts[i]->file);
        free(ledger->accounts[i]);
    }
    free(ledger->accounts);
    ledger->accounts = NULL;
    ledger->account_count = 0;
    for (NamedArray *array = ledger->arrays; array < ledger->arrays + ledger->array_count; array++)
        *array =
            (NamedArray){.name = array->name, .address = array->address, .bytes = array->bytes};
}

void ledger_free(Ledger *ledger) {
    ledger_clear(ledger);
    for (int i = 0; i < ledger->array_count; i++)
        free(ledger->arrays[i].name);
    free(ledger->arrays);
    *ledger = (Ledger){0};
}
