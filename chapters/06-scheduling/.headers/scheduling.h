// What the driver calls, and what it provides. README.md gives the task.
#pragma once

// The part of the plane that a picture shows.
typedef struct {
    double left, top; // The point at the first pixel.
    double spacing;   // From one pixel to the next.
    int width, height;
    int limit; // The most steps to spend on a point.
} View;

// Fills `height` rows of `width` pixels with their escape times.
void draw(View view, int *pixels);

// In driver.c: the number of steps that the point takes to escape, or `limit` if it does not.
// Any number of threads may call it at once.
int escape_time(double x, double y, int limit);
