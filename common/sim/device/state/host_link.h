// The server's only access to the program's process: commands that the client carries out.
//
// The client may answer anything, or nothing. Once it has gone or has broken the protocol, and
// between its requests, commands do nothing and reads leave their destination as it was.
#pragma once

#include <stdio.h>

#include "common/sim/protocol/channel.h"
#include "common/sim/protocol/messages.h"

typedef struct HostLink {
    Channel *channel;
    bool has_turn; // A request is in progress, and the client is waiting for its reply.
    bool is_lost;
} HostLink;

// `host` is in the program's process and `local` in ours. Both have rows of the same length, and
// `bytes` counts the bytes of the rows only. For `only_changes`, see pitched_scatter.
void host_link_read(HostLink *link, PitchedMemory local, PitchedMemory host, size_t bytes,
                    bool only_changes);
void host_link_write(HostLink *link, PitchedMemory host, PitchedMemory local, size_t bytes,
                     bool only_changes);
// A copy within the program's process.
void host_link_move(HostLink *link, PitchedMemory to, PitchedMemory from, size_t bytes);

// Stores one of a call's results, unless `place` is NULL.
void host_link_store(HostLink *link, HostPointer place, const void *value, size_t bytes);

// Returns the address of new pages, or 0.
uint64_t host_link_map(HostLink *link, size_t bytes);
void host_link_discard(HostLink *link, uint64_t address, size_t bytes);
void host_link_protect(HostLink *link, uint64_t address, size_t bytes, int protection);
bool host_link_is_mapped(HostLink *link, uint64_t address);

// `to` is stdout or stderr, and stands for the program's. This returns when the client has written
// the text, so that findings come after it.
void host_link_print(HostLink *link, const FILE *to, const char *text, size_t bytes);

// Ends the request, and gives the client the turn.
void host_link_reply(HostLink *link, const ApiReply *reply);
