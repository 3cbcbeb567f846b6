// Runs a job on one thread in several processes at once. They share no work and never wait.
#pragma once

#include "tests/bench/scaling/jobs.h"

// Runs a second. A dynamic schedule can reach the mean, and a static one only the slowest.
typedef struct {
    double mean, slowest;
} Rates;

Rates copies_run(const Job *job, int copies);
