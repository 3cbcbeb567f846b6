#include "common/sim/client/host/host_commands.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/sim/protocol/address_space.h"

// A call stores a few results. More faults than this come from a bad pointer, and the first of
// those ends the program.
enum { MOST_ABANDONED_ACCESSES = 8 };

typedef struct {
    HostCommand command;
    void *data;
} AbandonedAccess;

static _Thread_local sigjmp_buf *volatile recovery_point;
static _Thread_local AbandonedAccess abandoned[MOST_ABANDONED_ACCESSES];
static _Thread_local int abandoned_count;

static void access_memory(const HostCommand *command, void *data) {
    if (command->kind == COMMAND_READ)
        pitched_gather(data, command->memory, command->offset, command->bytes);
    else if (command->kind == COMMAND_MOVE)
        pitched_move(command->memory, command->source, command->bytes);
    else
        pitched_scatter(command->memory, command->offset, data, command->bytes,
                        command->kind == COMMAND_WRITE_CHANGES);
}

static void keep_for_later(const HostCommand *command, const void *data) {
    if (abandoned_count == MOST_ABANDONED_ACCESSES)
        return;
    void *copy = data != NULL ? memcpy(memory_new(command->bytes, 1), data, command->bytes) : NULL;
    abandoned[abandoned_count++] = (AbandonedAccess){*command, copy};
}

static void try_access(const HostCommand *command, void *volatile data) {
    sigjmp_buf point;
    if (sigsetjmp(point, 0) == 0) {
        recovery_point = &point;
        access_memory(command, data);
        recovery_point = NULL;
    } else {
        recovery_point = NULL;
        keep_for_later(command, data);
    }
}

void host_commands_abandon_access(void) {
    if (recovery_point != NULL)
        siglongjmp(*recovery_point, 1);
}

void host_commands_repeat_accesses(void) {
    int count = abandoned_count;
    abandoned_count = 0;
    for (int i = 0; i < count; i++) {
        access_memory(&abandoned[i].command, abandoned[i].data);
        free(abandoned[i].data);
    }
}

static uint64_t map_between_guards(size_t bytes) {
    size_t all_bytes = bytes + 2 * HOST_GUARD_BYTES;
    char *pages =
        mmap(NULL, all_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return 0;
    if (mprotect(pages + HOST_GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) == 0)
        return (uintptr_t)pages + HOST_GUARD_BYTES;
    munmap(pages, all_bytes);
    return 0;
}

static bool is_mapped(uint64_t address) {
    unsigned char is_resident;
    return mincore((void *)(address - address % sysconf(_SC_PAGESIZE)), 1, &is_resident) == 0;
}

static void answer(Channel *channel, uint64_t value) {
    memcpy(channel_reserve(channel, sizeof value), &value, sizeof value);
}

static void run_command(Channel *channel, const HostCommand *command) {
    void *address = (void *)command->memory.address;
    switch (command->kind) {
    case COMMAND_READ:
        try_access(command, channel_reserve(channel, command->bytes));
        break;
    case COMMAND_WRITE:
    case COMMAND_WRITE_CHANGES:
        try_access(command, (void *)channel_consume(channel, command->bytes));
        break;
    case COMMAND_MOVE:
        try_access(command, NULL);
        break;
    case COMMAND_MAP:
        answer(channel, map_between_guards(command->bytes));
        break;
    case COMMAND_DISCARD:
        madvise(address, command->bytes, MADV_DONTNEED);
        mprotect(address, command->bytes, PROT_NONE);
        break;
    case COMMAND_PROTECT:
        mprotect(address, command->bytes, command->option);
        break;
    case COMMAND_IS_MAPPED:
        answer(channel, is_mapped(command->memory.address));
        break;
    default:
        fwrite(channel_consume(channel, command->bytes), 1, command->bytes,
               command->option == 1 ? stderr : stdout);
    }
}

bool host_commands_run(Channel *channel, ApiReply *reply) {
    while (channel_has_unread(channel)) {
        HostCommand command;
        memcpy(&command, channel_consume(channel, sizeof command), sizeof command);
        if (command.kind == COMMAND_REPLY) {
            memcpy(reply, channel_consume(channel, sizeof *reply), sizeof *reply);
            return true;
        }
        run_command(channel, &command);
    }
    return false;
}
