// The program's one connection to the server. One thread at a time may use it.
// If the server cannot be started or has gone, these end the program with a message.
#pragma once

#include <sys/types.h>

#include "common/sim/protocol/channel.h"
#include "common/sim/protocol/messages.h"

// Starts as {0}.
typedef struct {
    bool is_open;
    Channel channel;
    pid_t monitor; // 0 if the grader started the server.
} Connection;

// Joins the server that the grader has started, or else starts one.
void connection_open(Connection *connection);

// Adds a request to those that the next connection_exchange sends.
void connection_queue(Connection *connection, const ApiRequest *request, const void *payload);

// Sends the requests, and runs the server's commands until the reply to the last one comes.
ApiReply connection_exchange(Connection *connection);

// Waits for a server of our own to end.
void connection_close(Connection *connection);

// For the child of a fork: drops the connection, which stays the parent's.
void connection_forget(Connection *connection);
