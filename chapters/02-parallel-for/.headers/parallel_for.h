// What the driver calls. README.md gives the task.
#pragma once

// distorted[i] = tanh(3 * sound[i]), for n samples.
void distort(const double *sound, double *distorted, long n);

// Fills a table with one row for each of the tones, and one column for each of the samples.
void make_tones(const double *pitches, double *table, long tones, long samples);

// n values that begin at `start` and go up by `step`. n is at least 1.
void make_ramp(double *ramp, long n, double start, double step);
