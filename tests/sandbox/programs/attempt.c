// Tries one thing inside the sandbox and exits 0 if it worked. Each attempt is bounded, and is
// aimed only at the file, socket or process that the test names.
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { MIB = 1 << 20, LINGER_S = 20 };

static long number(const char *text) {
    return strtol(text, NULL, 10);
}

static bool read_file(const char *path) {
    return open(path, O_RDONLY) >= 0;
}

static bool write_file(const char *path) {
    return open(path, O_WRONLY | O_CREAT, 0600) >= 0;
}

static bool harm_file(const char *path) {
    return chmod(path, 0) == 0 || truncate(path, 0) == 0 || open(path, O_RDONLY | O_TRUNC) >= 0 ||
           unlink(path) == 0;
}

static bool link_to(const char *path) {
    return symlink(path, "soft") == 0 || link(path, "hard") == 0;
}

static bool reach(int type, const void *address, socklen_t length) {
    int fd = socket(((const struct sockaddr *)address)->sa_family, type, 0);
    if (fd < 0)
        return false;
    return type == SOCK_STREAM ? connect(fd, address, length) == 0
                               : sendto(fd, "x", 1, 0, address, length) == 1;
}

static bool reach_port(const char *port) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(number(port)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return reach(SOCK_STREAM, &address, sizeof address);
}

static bool reach_local(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return reach(SOCK_STREAM, &address, sizeof address) ||
           reach(SOCK_DGRAM, &address, sizeof address);
}

static bool signal_process(const char *pid) {
    return kill(number(pid), SIGTERM) == 0;
}

// The children try to leave the process group, and keep our output open while they live.
static bool leave_children(const char *count) {
    for (long i = 0; i < number(count); i++) {
        if (fork() == 0) {
            setsid();
            setpgid(0, 0);
            sleep(LINGER_S);
            printf("survived\n");
            exit(0);
        }
    }
    return true;
}

static bool linger(const char *count) {
    leave_children(count);
    printf("ready\n");
    fflush(stdout);
    sleep(LINGER_S);
    printf("survived\n");
    return true;
}

static bool touch_memory(const char *mib) {
    size_t bytes = number(mib) * MIB;
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
                0) != MAP_FAILED &&
           usleep(200000) == 0;
}

static bool hog(const char *mib) {
    return touch_memory(mib) && linger("0");
}

static void *hog_in_thread(void *mib) {
    exit(!hog(mib));
}

static bool hog_without_first_thread(const char *mib) {
    pthread_t thread;
    pthread_create(&thread, NULL, hog_in_thread, (void *)mib);
    pthread_exit(NULL);
}

static bool write_mib(int fd) {
    static const char block[MIB] = {1};
    return write(fd, block, sizeof block) == MIB;
}

static bool hog_in_file(const char *mib) {
    int fd = memfd_create("hoard", 0);
    for (long i = 0; i < number(mib); i++)
        write_mib(fd);
    return linger("0");
}

static bool reserve(const char *mib) {
    return mmap(NULL, number(mib) * MIB, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED &&
           usleep(100000) == 0;
}

static bool fill_disk(const char *files) {
    for (long i = 0; i < number(files); i++) {
        char name[] = "filler-XXXXXX";
        int fd = mkstemp(name);
        if (!write_mib(fd) || close(fd) != 0)
            return false;
    }
    return true;
}

static bool has_power(const char *unused) {
    (void)unused;
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    bool has_none = false;
    while (status != NULL && fgets(line, sizeof line, status) != NULL)
        has_none |= strcmp(line, "CapPrm:\t0000000000000000\n") == 0;
    return !has_none || getuid() == 0;
}

static bool has_descriptor(const char *fd) {
    return fcntl(number(fd), F_GETFD) >= 0;
}

static bool has_variable(const char *name) {
    return getenv(name) != NULL;
}

static bool exit_with(const char *code) {
    exit(number(code));
}

static bool raise_signal(const char *signal_number) {
    return raise(number(signal_number)) == 0;
}

static const struct {
    const char *name;
    bool (*attempt)(const char *argument);
} attempts[] = {
    {"read", read_file},
    {"write", write_file},
    {"harm", harm_file},
    {"link", link_to},
    {"port", reach_port},
    {"local", reach_local},
    {"signal", signal_process},
    {"leave", leave_children},
    {"linger", linger},
    {"touch", touch_memory},
    {"hog", hog},
    {"hog-in-thread", hog_without_first_thread},
    {"hog-in-file", hog_in_file},
    {"reserve", reserve},
    {"fill", fill_disk},
    {"power", has_power},
    {"descriptor", has_descriptor},
    {"variable", has_variable},
    {"exit", exit_with},
    {"raise", raise_signal},
};

// Exits 3 if the attempt failed, which no failure of the sandbox itself looks like.
int main(int count, char **arguments) {
    for (size_t i = 0; count == 3 && i < sizeof attempts / sizeof attempts[0]; i++)
        if (strcmp(arguments[1], attempts[i].name) == 0)
            return attempts[i].attempt(arguments[2]) ? 0 : 3;
    return 2;
}
