// `make bench-openblas`: times chapter 10's multiply beside OpenBLAS's, in turns. OpenBLAS is
// loaded at run time, so that nothing else needs it. A missed target is printed; a wrong product
// fails.
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "chapters/10-cache-blocking/cache_blocking.h"
#include "common/base/random.h"
#include "common/demo/scaling.h"

enum { ROUNDS = 7, TILE = 64, LARGEST = 2048, ROW_MAJOR = 101, NOT_TRANSPOSED = 111 };
static const double target = 0.7;

typedef void Sgemm(int layout, int a_form, int b_form, int rows, int columns, int inner,
                   float scale, const float *a, int a_stride, const float *b, int b_stride,
                   float c_scale, float *c, int c_stride);

typedef struct {
    Sgemm *sgemm;
    void (*set_threads)(int threads);
    const char *(*describe)(void);
} Library;

typedef struct {
    double wall, cpu;
} Seconds;

static float a[LARGEST * LARGEST], b[LARGEST * LARGEST];
static float ours[LARGEST * LARGEST], theirs[LARGEST * LARGEST];

static bool load(Library *library) {
    void *handle = dlopen("libopenblas.so.0", RTLD_NOW);
    if (handle == NULL)
        return false;
    library->sgemm = (Sgemm *)dlsym(handle, "cblas_sgemm");
    library->set_threads = (void (*)(int))dlsym(handle, "openblas_set_num_threads");
    library->describe = (const char *(*)(void))dlsym(handle, "openblas_get_config");
    return library->sgemm != NULL && library->set_threads != NULL && library->describe != NULL;
}

static Seconds now(void) {
    return (Seconds){omp_get_wtime(), (double)clock() / CLOCKS_PER_SEC};
}

static void keep_best(Seconds *best, Seconds started) {
    Seconds ended = now();
    best->wall = fmin(best->wall, ended.wall - started.wall);
    best->cpu = fmin(best->cpu, ended.cpu - started.cpu);
}

// The inputs are positive, so each cell is also the size of its terms.
static bool products_agree(int n) {
    for (long i = 0; i < (long)n * n; i++)
        if (!(fabsf(ours[i] - theirs[i]) <= n * FLT_EPSILON * theirs[i]))
            return false;
    return true;
}

static void print_rates(double gigaflop, double our_seconds, double their_seconds) {
    double share = their_seconds / our_seconds;
    printf(" | %7.1f %8.1f %4.0f%% %-6s", gigaflop / our_seconds, gigaflop / their_seconds,
           100 * share, share >= target ? "met" : "missed");
}

static bool compare(const Library *library, int n, int threads) {
    Seconds our_best = {INFINITY, INFINITY}, their_best = our_best;
    library->set_threads(threads);
    omp_set_num_threads(threads);
    for (int round = 0; round < ROUNDS; round++) {
        Seconds started = now();
        multiply(a, b, ours, n, n, n, TILE);
        keep_best(&our_best, started);
        started = now();
        library->sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n, 1, a, n, b, n, 0, theirs,
                       n);
        keep_best(&their_best, started);
    }
    if (!products_agree(n)) {
        printf("The products differ at side %d with %d threads.\n", n, threads);
        return false;
    }
    double gigaflop = 2e-9 * n * n * n;
    printf("%5d %7d", n, threads);
    print_rates(gigaflop, our_best.wall, their_best.wall);
    print_rates(gigaflop, our_best.cpu / threads, their_best.cpu / threads);
    putchar('\n');
    return true;
}

int main(void) {
    Library library;
    if (!load(&library)) {
        printf("1 skipped: OpenBLAS is not installed (Debian's libopenblas0-openmp): %s\n",
               dlerror());
        return 0;
    }
    Random random = {1};
    for (long i = 0; i < (long)LARGEST * LARGEST; i++) {
        a[i] = (float)random_fraction(&random);
        b[i] = (float)random_fraction(&random);
    }
    printf("faster.c against %s\nGFLOP/s, the best of %d. The target is %.0f%%. On a busy machine, "
           "trust CPU time on one thread.\n",
           library.describe(), ROUNDS, 100 * target);
    printf("%13s | %-29s | %s\n", "", "by the wall clock", "by CPU time a thread");
    printf("%5s %7s | %7s %8s %12s | %7s %8s\n", "side", "threads", "ours", "OpenBLAS", "", "ours",
           "OpenBLAS");
    int cores = demo_cores();
    for (int n = 1000; n <= LARGEST;
         n += LARGEST - 1000) // One side is a power of two, and one not.
        if (!compare(&library, n, 1) || (cores > 1 && !compare(&library, n, cores)))
            return 1;
    return 0;
}
