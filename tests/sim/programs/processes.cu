// A program, its children and its server. Usage: processes CASE
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "tests/sim/programs/server_process.cuh"

__device__ int value = 20;

__global__ void add(int amount) {
    printf("%d\n", value += amount);
}

__global__ void fill(int *items) {
    items[blockIdx.x] = 1;
}

static cudaError_t add_and_wait(int amount) {
    add<<<1, 1>>>(amount);
    cudaError_t error = cudaDeviceSynchronize();
    fflush(stdout);
    return error;
}

static void name_processes(void) {
    printf("%d %d\n", first_child_of(getpid()), find_server());
    fflush(stdout);
}

static void wait_for_all_children(void) {
    int children = 0;
    // qemu-user cannot hide the monitor from wait(), so there this waits for one child only.
    while (!(children == 1 && getenv("UNDER_QEMU") != NULL) && wait(NULL) > 0)
        children++;
    printf("%d child\n", children);
}

static void fork_before_use(void) {
    if (fork() == 0)
        exit(add_and_wait(1));
    wait_for_all_children();
    add_and_wait(2);
}

static void fork_after_use(void) {
    add_and_wait(1);
    if (fork() == 0) {
        puts(cudaGetErrorName(add_and_wait(5)));
        exit(0);
    }
    wait_for_all_children();
    add_and_wait(2);
}

static void signal_server(int signal_number) {
    name_processes();
    kill(find_server(), signal_number);
    add_and_wait(1);
}

static void kill_server(void) {
    signal_server(SIGKILL);
}

static void stop_server(void) {
    signal_server(SIGSTOP);
}

static void interrupt_server(void) {
    signal_server(SIGINT);
}

static void kill_self(int signal_number) {
    (void)signal_number;
    raise(SIGKILL);
}

// The kernel would take hours.
static void die_in_kernel(void) {
    name_processes();
    int *items;
    cudaMalloc(&items, sizeof(int) << 30);
    signal(SIGALRM, kill_self);
    ualarm(300000, 0);
    fill<<<1 << 30, 1024>>>(items);
}

// A child waits until the program has stopped, and then sends it this signal.
static void stop_until(int signal_number) {
    name_processes();
    add_and_wait(1);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/stat", getpid());
    if (fork() == 0) {
        while (read_number(path, "%*d %*s T %ld") == 0)
            usleep(10000);
        _exit(kill(getppid(), signal_number));
    }
    raise(SIGSTOP);
    add_and_wait(2);
}

static void stop_and_continue(void) {
    stop_until(SIGCONT);
}

static void stop_and_die(void) {
    stop_until(SIGKILL);
}

static void close_descriptors(void) {
    name_processes();
    for (int descriptor = 3; descriptor < 256; descriptor++)
        close(descriptor);
    add_and_wait(1);
}

// The results are stored in a page that is protected for the kernel's sake.
static void results_in_managed_memory(void) {
    struct Image {
        int first;
        void *pixels;
        size_t pitch;
    } * image;
    cudaMallocManaged(&image, sizeof *image);
    fill<<<1, 1>>>(&image->first);
    cudaMallocPitch(&image->pixels, &image->pitch, 100, 2);
    cudaDeviceSynchronize();
    printf("%d %zu %s\n", image->first, image->pitch, cudaGetErrorName(cudaFree(image->pixels)));
    cudaFree(image);
}

// Several times the size of the channel's buffer, in rows that do not divide it.
static void large_copies(void) {
    enum { WIDTH = 1001, PITCH = 1013, ROWS = 3000 };
    static char sent[ROWS][PITCH], back[ROWS][PITCH];
    for (int i = 0; i < ROWS * WIDTH; i++)
        sent[i / WIDTH][i % WIDTH] = i % 251;
    char *device, *pinned;
    size_t pitch;
    cudaMallocPitch(&device, &pitch, WIDTH, ROWS);
    cudaMallocHost(&pinned, WIDTH * ROWS);
    cudaMemcpy2D(device, pitch, sent, PITCH, WIDTH, ROWS, cudaMemcpyDefault);
    cudaMemcpy2D(pinned, WIDTH, device, pitch, WIDTH, ROWS, cudaMemcpyDefault);
    pinned[WIDTH * ROWS - 1] = sent[ROWS - 1][WIDTH - 1] = -1;
    cudaMemcpy2D(back, PITCH, pinned, WIDTH, WIDTH, ROWS, cudaMemcpyDefault);
    puts(memcmp(sent, back, sizeof sent) == 0 ? "same" : "different");
    cudaFree(device);
    cudaFreeHost(pinned);
}

#define CASE(name)                                                                                 \
    { #name, name }
static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {CASE(name_processes),
             CASE(fork_before_use),
             CASE(fork_after_use),
             CASE(kill_server),
             CASE(stop_server),
             CASE(interrupt_server),
             CASE(die_in_kernel),
             CASE(stop_and_continue),
             CASE(stop_and_die),
             CASE(close_descriptors),
             CASE(results_in_managed_memory),
             CASE(large_copies)};

int main(int count, char **arguments) {
    for (const auto &one : cases)
        if (count == 2 && strcmp(arguments[1], one.name) == 0)
            one.run();
    return 0;
}
