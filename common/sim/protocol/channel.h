// Carries bytes between the client and the server, which take turns.
//
// Each direction has a buffer in shared memory. The side that has the turn reads what the other
// left, writes its own messages, and passes the turn by sending their length over a socket. The
// peer can change the shared memory at any moment, so copy a value out before you check it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Small enough that a large copy passes through the processor's cache.
enum { CHANNEL_BUFFER_BYTES = 512 << 10 };

typedef struct {
    int socket;
    // While this descriptor is readable, the peer has one second to pass the turn. Or -1.
    int interrupt;
    unsigned char *incoming, *outgoing;
    size_t incoming_bytes, read_bytes, outgoing_bytes;
    bool is_misused;            // The peer has sent something that the protocol does not allow.
    int waits_without_spinning; // How many are left.
} Channel;

// Reserves the next bytes to be sent, and returns where to write them. NULL if they do not fit.
static inline void *channel_reserve(Channel *channel, size_t bytes) {
    if (bytes > CHANNEL_BUFFER_BYTES - channel->outgoing_bytes)
        return NULL;
    channel->outgoing_bytes += bytes;
    return channel->outgoing + channel->outgoing_bytes - bytes;
}

// Consumes the next bytes that were received, and returns where they are. NULL if there are fewer.
static inline const void *channel_consume(Channel *channel, size_t bytes) {
    if (bytes > channel->incoming_bytes - channel->read_bytes)
        return NULL;
    channel->read_bytes += bytes;
    return channel->incoming + channel->read_bytes - bytes;
}

static inline bool channel_has_unread(const Channel *channel) {
    return channel->read_bytes < channel->incoming_bytes;
}

// The rest return false if the peer has gone or has broken the protocol.

// The server makes the shared memory, and seals it so that its size cannot change. The client then
// has the first turn. `socket` is one end of a SOCK_SEQPACKET pair.
bool channel_open_server(Channel *channel, int socket);
bool channel_open_client(Channel *channel, int socket);

bool channel_pass_turn(Channel *channel);
// Anything from the previous turn that is still unread is dropped.
bool channel_await_turn(Channel *channel);
