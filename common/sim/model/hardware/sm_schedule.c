#include "common/sim/model/hardware/sm_schedule.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "common/sim/model/hardware/min_max.h"

Schedule schedule_new(int multiprocessors, int resident_blocks) {
    Schedule schedule = {
        .multiprocessors = memory_new(multiprocessors, sizeof(Multiprocessor)),
        .multiprocessor_count = multiprocessors,
        .seat_count = resident_blocks,
        .seats = memory_new(multiprocessors * resident_blocks, sizeof(double)),
    };
    for (int i = 0; i < multiprocessors; i++)
        schedule.multiprocessors[i].free_at = &schedule.seats[i * resident_blocks];
    return schedule;
}

void schedule_free(Schedule *schedule) {
    free(schedule->multiprocessors);
    free(schedule->seats);
}

static void find_next_seat(Multiprocessor *multiprocessor, int seat_count) {
    for (int seat = 0; seat < seat_count; seat++)
        if (multiprocessor->free_at[seat] < multiprocessor->free_at[multiprocessor->next])
            multiprocessor->next = seat;
}

static double busiest_pipe(const Multiprocessor *multiprocessor) {
    double most = 0;
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        most = larger(most, multiprocessor->busy[pipe]);
    return most;
}

// Hardware gives a block to whichever multiprocessor finishes one, so work ends up even.
Seat schedule_take(Schedule *schedule) {
    Multiprocessor *all = schedule->multiprocessors, *best = all;
    for (int i = 1; i < schedule->multiprocessor_count; i++)
        if (all[i].load < best->load)
            best = &all[i];
    return (Seat){best - all, best->next, best->free_at[best->next]};
}

void schedule_leave(Schedule *schedule, Seat seat, double path_cycles,
                    const double busy[PIPE_COUNT]) {
    Multiprocessor *multiprocessor = &schedule->multiprocessors[seat.multiprocessor];
    double *free_at = &multiprocessor->free_at[seat.seat];
    *free_at = larger(*free_at, seat.start + path_cycles);
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        multiprocessor->busy[pipe] += busy[pipe];
    find_next_seat(multiprocessor, schedule->seat_count);
    multiprocessor->load =
        multiprocessor->free_at[multiprocessor->next] + busiest_pipe(multiprocessor);
}

double schedule_latency_cycles(const Schedule *schedule) {
    double end = 0;
    for (int i = 0; i < schedule->multiprocessor_count * schedule->seat_count; i++)
        end = larger(end, schedule->seats[i]);
    return end;
}

// Newton's method, from a guess that is too large. It spares simulated programs the maths library.
static double cube_root(double value, double guess) {
    for (int step = 0; step < 12 && guess > 0; step++)
        guess = (2 * guess + value / (guess * guess)) / 3;
    return guess;
}

// Limits that are close get in each other's way, as queues form. The cube root of the sum of cubes
// follows the largest limit, and is a quarter above it where two meet.
double schedule_cycles(const Schedule *schedule, double memory_cycles) {
    double limits[] = {schedule_latency_cycles(schedule), memory_cycles, 0};
    for (int i = 0; i < schedule->multiprocessor_count; i++)
        limits[2] = larger(limits[2], busiest_pipe(&schedule->multiprocessors[i]));
    double sum = 0, cubes = 0;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        sum += limits[i];
        cubes += limits[i] * limits[i] * limits[i];
    }
    return cube_root(cubes, sum);
}
