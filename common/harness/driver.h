// What a chapter's driver sees of the harness. The grader compiles the driver with GRADING defined
// and links it with the harness, which owns main(), makes each case's arrays and calls the driver.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Call Call;

// The driver defines this: it hands the case's arrays and numbers to the learner's function.
// In a timed case on a GPU it is called many times over, so it should do nothing else.
void driver_call(const Call *call);

// Whether this is the name that the case has in check.c.
bool call_is(const Call *call, const char *name);

// An array, in the memory where check.c placed it, and a number, by their names there.
void *call_array(const Call *call, const char *name);
double call_number(const Call *call, const char *name);
long call_integer(const Call *call, const char *name);

// Hands the cudaError_t that the learner's function returned to kernel_run, in check.c. In a timed
// case, anything but cudaSuccess ends the program.
void call_return_error(const Call *call, int error);

#ifdef __cplusplus
}
#endif
