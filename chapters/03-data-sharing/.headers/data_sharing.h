// What the driver calls. README.md gives the task.
#pragma once

enum { STOPS = 8 }; // On a route.

// For each row of a map of heights, its highest point minus its lowest.
void find_ranges(const double *map, double *ranges, long rows, long columns);

// efforts[i] is the effort of the planned route, had stop number stops[i] the height heights[i].
void try_detours(const double *planned, const int *stops, const double *heights, double *efforts,
                 long n);

// Where each of n walkers ends, after tossing a coin for each step up or down.
void wander(const unsigned *seeds, int *ends, long n, int steps);
