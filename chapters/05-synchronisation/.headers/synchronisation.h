// What the driver calls. README.md gives the task.
#pragma once

enum { SHADES = 256 }; // From 0, black, to 255, white.

// Sets counts[shade] to the number of the n pixels that have that shade.
void count_shades(const unsigned char *pixels, long n, long *counts);

// Spreads the shades of a picture from black to white, given its counts. n is at least 1.
void equalise(const unsigned char *pixels, long n, const long *counts, unsigned char *result);
