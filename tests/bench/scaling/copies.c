#include "tests/bench/scaling/copies.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    atomic_int warmed, finished;
    double rates[];
} Board;

// A copy keeps working until all have their times, so that every timed run has all for company.
static void run_copy(const Job *job, int copy, int copies, Board *board) {
    omp_set_num_threads(1);
    job_seconds(job);
    board->warmed++;
    while (board->warmed < copies)
        continue;
    double first_seconds = job_seconds(job);
    board->rates[copy] = 1 / fmin(first_seconds, job_seconds(job));
    board->finished++;
    while (board->finished < copies)
        job_seconds(job);
}

Rates copies_run(const Job *job, int copies) {
    size_t bytes = sizeof(Board) + copies * sizeof(double);
    Board *board = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED) {
        perror("mmap");
        exit(1);
    }
    for (int i = 0; i < copies; i++) {
        pid_t child = fork();
        if (child < 0) {
            perror("fork");
            board->warmed = board->finished = copies; // Lets the others end.
            exit(1);
        }
        if (child == 0) {
            run_copy(job, i, copies, board);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    Rates rates = {.slowest = INFINITY};
    for (int i = 0; i < copies; i++) {
        rates.mean += board->rates[i] / copies;
        rates.slowest = fmin(rates.slowest, board->rates[i]);
    }
    munmap(board, bytes);
    return rates;
}
