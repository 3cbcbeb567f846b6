// Calls your functions: for the grader if GRADING is defined, and otherwise to show them at work.
#include "bandwidth.h"

#ifdef GRADING
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../common/harness/driver.h"

// Other programs can only make a copy slower, so on a real GPU the best of a few tries counts.
enum { TRIES = 3 };

// This is NULL except in the checking build, which has AddressSanitizer.
extern "C" size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static long host_heap_bytes(void) {
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

// A second opinion on a real GPU, by the host's clock. Returns 0 if it could not be had.
static double own_rate(cudaMemcpyKind kind, bool pinned, size_t bytes) {
    char *pageable = (char *)malloc(bytes), *locked = NULL, *device = NULL;
    double best = 0;
    if (pageable != NULL && cudaMalloc(&device, 2 * bytes) == cudaSuccess &&
        (!pinned || cudaMallocHost(&locked, bytes) == cudaSuccess)) {
        bool within = kind == cudaMemcpyDeviceToDevice, back = kind == cudaMemcpyDeviceToHost;
        char *other =
            within ? device + bytes : (char *)memset(pinned ? locked : pageable, 1, bytes);
        for (int i = 0; i < 2 * TRIES; i++) {
            double started = now_seconds();
            cudaMemcpy(back ? other : device, back ? device : other, bytes, kind);
            cudaDeviceSynchronize();
            best = fmax(best, (within ? 2 : 1) * bytes / (now_seconds() - started) / 1e9);
        }
    }
    free(pageable);
    cudaFreeHost(locked);
    cudaFree(device);
    return best;
}

static cudaError_t call_measure(const Call *call) {
    cudaMemcpyKind kind = (cudaMemcpyKind)call_integer(call, "kind");
    bool pinned = call_integer(call, "pinned"), real = call_integer(call, "real");
    size_t bytes = call_integer(call, "bytes");
    double *rates = (double *)call_array(call, "rates"); // Yours, and the driver's own.
    cudaError_t error = cudaSuccess;
    rates[0] = rates[1] = NAN;
    for (int i = 0; i < (real ? TRIES : 1) && error == cudaSuccess; i++) {
        double rate = NAN;
        error = measure_bandwidth(kind, pinned, bytes, call_integer(call, "repeats"), &rate);
        rates[0] = fmax(rates[0], rate);
    }
    if (real && error == cudaSuccess)
        rates[1] = own_rate(kind, pinned, bytes);
    return error;
}

void driver_call(const Call *call) {
    int *error = (int *)call_array(call, "error");
    if (call_is(call, "measure_bandwidth")) {
        long before = host_heap_bytes();
        *error = call_measure(call);
        *(long *)call_array(call, "heap_growth") = host_heap_bytes() - before;
        return;
    }
    Window window = {(int)call_integer(call, "left"), (int)call_integer(call, "top"),
                     (int)call_integer(call, "width"), (int)call_integer(call, "height")};
    *error =
        upload_window((float *)call_array(call, "packed"), (float *)call_array(call, "picture"),
                      call_integer(call, "picture_width"), window);
}

#else
#include <string.h>

#include "../../common/demo/gpu.cuh"

static void show_rate(cudaMemcpyKind kind, bool pinned, size_t bytes) {
    double rate = 0;
    DEMO_CHECK(measure_bandwidth(kind, pinned, bytes, DEMO_SIZE(3, 2), &rate));
    printf(" %10.3f", rate);
}

static void show_rates(void) {
    printf("\nGB/s (%s)\n", DEMO_CLOCK);
    puts("                  to the device          to the host     within\n"
         "      KiB   pageable     pinned   pageable     pinned     device");
    for (size_t bytes = 1 << 10; bytes <= 32 << 20; bytes *= 32) {
        printf("%9zu", bytes >> 10);
        show_rate(cudaMemcpyHostToDevice, false, bytes);
        show_rate(cudaMemcpyHostToDevice, true, bytes);
        show_rate(cudaMemcpyDeviceToHost, false, bytes);
        show_rate(cudaMemcpyDeviceToHost, true, bytes);
        show_rate(cudaMemcpyDeviceToDevice, false, bytes);
        putchar('\n');
    }
}

typedef struct {
    float *packed, *picture;
    int picture_width;
    Window window;
} Upload;

static void upload(void *context) {
    Upload *job = (Upload *)context;
    DEMO_CHECK(upload_window(job->packed, job->picture, job->picture_width, job->window));
}

static void show_window(void) {
    Upload job = {NULL, NULL, 1280, {128, 0, 1024, 1024}};
    size_t picture_bytes = job.picture_width * job.window.height * sizeof(float);
    size_t bytes = job.window.width * job.window.height * sizeof(float);
    DEMO_CHECK(cudaMallocHost(&job.picture, picture_bytes));
    memset(job.picture, 0, picture_bytes);
    job.packed = (float *)demo_device_array(NULL, bytes);
    double seconds = demo_seconds(upload, &job);
    printf("\nupload_window, %d rows of %d floats: %.3f ms, %.2f GB/s (%s)\n", job.window.height,
           job.window.width, seconds * 1e3, bytes / seconds / 1e9, DEMO_CLOCK);
    DEMO_CHECK(cudaFreeHost(job.picture));
    DEMO_CHECK(cudaFree(job.packed));
}

int main(void) {
    demo_name_device();
    show_window();
    show_rates();
    return 0;
}
#endif
