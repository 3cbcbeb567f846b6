// Runs a random tree of tasks, chosen by its argument, and prints whether it holds a race. The
// answer comes from a method that shares nothing with the probe's: each task carries the set of
// all accesses that are sure to be over. An even seed keeps clear of races; an odd one allows one.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define UNWATCHED __attribute__((no_sanitize_thread))

enum { CELLS = 6, MOST_ACCESSES = 64, DEEPEST = 3 };

typedef uint64_t Set; // A bit for each access.

typedef struct {
    Set over, children, writers[2], readers[2];
    Set *group;
} Known;

static long cells[CELLS], tokens[2];
static Set reads[CELLS], writes[CELLS];
static unsigned seed;
static int accesses, tasks_left = 80;
static bool may_race, races;

static UNWATCHED int pick(int choices) {
    return rand_r(&seed) % choices;
}

static UNWATCHED bool allowed(Known *known, int cell, bool write) {
    bool would_race = (writes[cell] | (write ? reads[cell] : 0)) & ~known->over;
    if (accesses == MOST_ACCESSES || (would_race && (!may_race || races || accesses < 12)))
        return false;
    races |= would_race;
    known->over |= 1ULL << accesses;
    (write ? writes : reads)[cell] |= 1ULL << accesses++;
    return true;
}

static long touch(int cell, bool write) {
    return write ? cells[cell] = 1 : cells[cell];
}

static void run(Known *known, int depth);

// The probe runs a task at once, so the maker's knowledge can be read and added to from inside it.
static UNWATCHED void run_task(Known *maker, int depth, int token, bool out, bool deferred) {
    Known known = {maker->over | maker->writers[token] | (out ? maker->readers[token] : 0),
                   .group = maker->group};
    run(&known, depth + 1);
    (out ? maker->writers : maker->readers)[token] |= known.over;
    maker->children |= known.over;
    *maker->group |= known.over;
    maker->over |= deferred ? 0 : known.over;
}

static UNWATCHED void make_task(Known *known, int depth) {
    int token = pick(2);
    bool deferred = pick(5) > 0;
    if (pick(3) == 0) {
#pragma omp task depend(inout : tokens[token]) if (deferred)
        run_task(known, depth, token, true, deferred);
        return;
    }
#pragma omp task depend(in : tokens[token]) if (deferred)
    run_task(known, depth, token, false, deferred);
}

static UNWATCHED void run_group(Known *known, int depth) {
    Set finished = 0, *outer = known->group;
    known->group = &finished;
#pragma omp taskgroup
    run(known, depth + 1);
    known->over |= finished;
    known->group = outer;
}

static UNWATCHED void run(Known *known, int depth) {
    for (int steps = depth == 0 ? 30 : 4; steps > 0; steps--) {
        int choice = pick(10), cell = pick(CELLS);
        if (choice < 4 && allowed(known, cell, choice < 2))
            touch(cell, choice < 2);
        if (choice >= 4 && choice < 8 && depth < DEEPEST && tasks_left-- > 0)
            make_task(known, depth);
        if (choice == 8 && depth < DEEPEST)
            run_group(known, depth);
        if (choice == 9) {
#pragma omp taskwait
            known->over |= known->children;
        }
    }
}

int main(int count, char **arguments) {
    seed = atoi(arguments[count - 1]);
    may_race = seed % 2;
    Set finished = 0;
    Known known = {.group = &finished};
#pragma omp parallel
#pragma omp single
    run(&known, 0);
    printf("verdict: %s\n", races ? "racy" : "clean");
}
