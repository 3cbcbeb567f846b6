#include "common/sim/protocol/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SHARED_BYTES = 2 * CHANNEL_BUFFER_BYTES, INTERRUPTED_WAIT_MS = 1000 };

// See spin_for_message. The tries take about 0.1 ms in all.
enum { SPIN_TRIES = 300, WAITS_AFTER_FAILED_SPIN = 64 };

// A message of one byte that carries a file descriptor.
typedef struct {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
} DescriptorMessage;

static void prepare_message(DescriptorMessage *message) {
    *message = (DescriptorMessage){.data = {&message->byte, 1}};
    message->header = (struct msghdr){.msg_iov = &message->data,
                                      .msg_iovlen = 1,
                                      .msg_control = message->control,
                                      .msg_controllen = sizeof message->control};
}

static bool send_descriptor(int socket, int descriptor) {
    DescriptorMessage message;
    prepare_message(&message);
    struct cmsghdr *control = CMSG_FIRSTHDR(&message.header);
    control->cmsg_len = CMSG_LEN(sizeof(int));
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
    return sendmsg(socket, &message.header, MSG_NOSIGNAL) == 1;
}

// Returns -1 if none came.
static int receive_descriptor(int socket) {
    DescriptorMessage message;
    prepare_message(&message);
    int descriptor = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC)) == 1 &&
        CMSG_FIRSTHDR(&message.header) != NULL)
        memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof descriptor);
    return descriptor;
}

static bool map_buffers(Channel *channel, int socket, int file, bool is_server) {
    unsigned char *shared = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        return false;
    *channel = (Channel){.socket = socket,
                         .interrupt = -1,
                         .incoming = shared + (is_server ? 0 : CHANNEL_BUFFER_BYTES),
                         .outgoing = shared + (is_server ? CHANNEL_BUFFER_BYTES : 0)};
    return true;
}

bool channel_open_server(Channel *channel, int socket) {
    int file = memfd_create("simulator channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return false;
    // A client that has gone already is noticed at its first turn.
    bool opened = ftruncate(file, SHARED_BYTES) == 0 &&
                  fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
                  map_buffers(channel, socket, file, true) &&
                  (send_descriptor(socket, file) || errno == EPIPE || errno == ECONNRESET);
    close(file);
    return opened;
}

bool channel_open_client(Channel *channel, int socket) {
    int file = receive_descriptor(socket);
    if (file < 0)
        return false;
    bool opened = map_buffers(channel, socket, file, false);
    close(file);
    return opened;
}

// The socket is full only if the peer does not wait for its turn, so this never blocks.
bool channel_pass_turn(Channel *channel) {
    uint32_t bytes = channel->outgoing_bytes;
    channel->outgoing_bytes = 0;
    return send(channel->socket, &bytes, sizeof bytes, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof bytes;
}

static bool await_message(const Channel *channel) {
    struct pollfd waits[] = {{channel->socket, POLLIN, 0}, {channel->interrupt, POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(waits, 2, -1));
    return waits[0].revents != 0 || TEMP_FAILURE_RETRY(poll(waits, 1, INTERRUPTED_WAIT_MS)) > 0;
}

// To wake a sleeping core takes longer than most calls do, so a wait starts by polling. That is
// wasted if the peer is busy or has no core, so after a failure the next waits sleep at once.
static bool spin_for_message(Channel *channel) {
    if (channel->waits_without_spinning > 0) {
        channel->waits_without_spinning--;
        return false;
    }
    for (int i = 0; i < SPIN_TRIES; i++)
        if (poll(&(struct pollfd){.fd = channel->socket, .events = POLLIN}, 1, 0) > 0)
            return true;
    channel->waits_without_spinning = WAITS_AFTER_FAILED_SPIN;
    return false;
}

bool channel_await_turn(Channel *channel) {
    uint32_t bytes = 0;
    ssize_t length = 0;
    // With MSG_TRUNC, recv gives the message's real length, even if that is more than we take.
    if (spin_for_message(channel) || channel->interrupt < 0 || await_message(channel))
        length = TEMP_FAILURE_RETRY(recv(channel->socket, &bytes, sizeof bytes, MSG_TRUNC));
    bool received = length == sizeof bytes && bytes <= CHANNEL_BUFFER_BYTES;
    channel->is_misused |= length > 0 && !received;
    channel->incoming_bytes = received ? bytes : 0;
    channel->read_bytes = 0;
    return received;
}
