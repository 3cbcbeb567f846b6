#include "common/sim/device/state/host_link.h"

#include <string.h>

enum { MOST_DATA_BYTES = CHANNEL_BUFFER_BYTES - 4096 }; // In one command.

static bool is_usable(const HostLink *link) {
    return link->has_turn && !link->is_lost;
}

// Has the client run the commands so far.
static void flush(HostLink *link) {
    if (is_usable(link))
        link->is_lost = !channel_pass_turn(link->channel) || !channel_await_turn(link->channel);
}

// Returns where the command's data goes, or NULL if the command cannot be sent.
static void *add_command(HostLink *link, HostCommand command, size_t data_bytes) {
    char *place = NULL;
    while (is_usable(link) &&
           (place = channel_reserve(link->channel, sizeof command + data_bytes)) == NULL)
        flush(link);
    if (place == NULL)
        return NULL;
    memcpy(place, &command, sizeof command);
    return place + sizeof command;
}

// Returns the client's answer, which it can still change, or NULL.
static const void *ask(HostLink *link, HostCommand command, size_t answer_bytes) {
    add_command(link, command, 0);
    flush(link);
    if (!is_usable(link))
        return NULL;
    const void *answer = channel_consume(link->channel, answer_bytes);
    if (answer == NULL || channel_has_unread(link->channel))
        link->channel->is_misused = link->is_lost = true;
    return answer;
}

static uint64_t ask_for_number(HostLink *link, HostCommand command) {
    uint64_t number = 0;
    const void *answer = ask(link, command, sizeof number);
    if (answer != NULL)
        memcpy(&number, answer, sizeof number);
    return number;
}

static size_t next_piece(size_t done, size_t bytes) {
    return bytes - done < MOST_DATA_BYTES ? bytes - done : MOST_DATA_BYTES;
}

void host_link_read(HostLink *link, PitchedMemory local, PitchedMemory host, size_t bytes,
                    bool only_changes) {
    HostCommand command = {.kind = COMMAND_READ, .memory = host};
    for (; command.offset < bytes; command.offset += command.bytes) {
        command.bytes = next_piece(command.offset, bytes);
        const void *data = ask(link, command, command.bytes);
        if (data == NULL)
            return;
        pitched_scatter(local, command.offset, data, command.bytes, only_changes);
    }
}

void host_link_write(HostLink *link, PitchedMemory host, PitchedMemory local, size_t bytes,
                     bool only_changes) {
    HostCommand command = {.kind = only_changes ? COMMAND_WRITE_CHANGES : COMMAND_WRITE,
                           .memory = host};
    for (; command.offset < bytes; command.offset += command.bytes) {
        command.bytes = next_piece(command.offset, bytes);
        void *data = add_command(link, command, command.bytes);
        if (data == NULL)
            return;
        pitched_gather(data, local, command.offset, command.bytes);
    }
}

void host_link_move(HostLink *link, PitchedMemory to, PitchedMemory from, size_t bytes) {
    add_command(
        link, (HostCommand){.kind = COMMAND_MOVE, .memory = to, .source = from, .bytes = bytes}, 0);
}

void host_link_store(HostLink *link, HostPointer place, const void *value, size_t bytes) {
    if (place != NULL)
        host_link_write(link, pitched_single_row((uintptr_t)place, bytes),
                        pitched_single_row((uintptr_t)value, bytes), bytes, false);
}

uint64_t host_link_map(HostLink *link, size_t bytes) {
    return ask_for_number(link, (HostCommand){.kind = COMMAND_MAP, .bytes = bytes});
}

void host_link_discard(HostLink *link, uint64_t address, size_t bytes) {
    add_command(
        link, (HostCommand){.kind = COMMAND_DISCARD, .memory.address = address, .bytes = bytes}, 0);
}

void host_link_protect(HostLink *link, uint64_t address, size_t bytes, int protection) {
    HostCommand command = {
        .kind = COMMAND_PROTECT, .option = protection, .memory.address = address, .bytes = bytes};
    add_command(link, command, 0);
}

bool host_link_is_mapped(HostLink *link, uint64_t address) {
    return ask_for_number(link,
                          (HostCommand){.kind = COMMAND_IS_MAPPED, .memory.address = address});
}

void host_link_print(HostLink *link, const FILE *to, const char *text, size_t bytes) {
    HostCommand command = {.kind = COMMAND_PRINT, .option = to == stderr};
    for (size_t done = 0; done < bytes; done += command.bytes) {
        command.bytes = next_piece(done, bytes);
        void *data = add_command(link, command, command.bytes);
        if (data != NULL)
            memcpy(data, text + done, command.bytes);
    }
    flush(link);
}

void host_link_reply(HostLink *link, const ApiReply *reply) {
    void *data = add_command(link, (HostCommand){.kind = COMMAND_REPLY}, sizeof *reply);
    if (data != NULL) {
        memcpy(data, reply, sizeof *reply);
        link->is_lost = !channel_pass_turn(link->channel);
    }
    link->has_turn = false;
}
