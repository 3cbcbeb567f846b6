// The two calls that the harness makes in each graded case: see common/harness/device_server.h.
// Each returns NULL, or the description of an error.
#pragma once

#include <stddef.h>

// `addresses` holds those of the arrays that are ON_HOST. The server allocates the other arrays,
// and adds their addresses. This works once in a case. `count` is CALL_MOST_ARRAYS.
const char *device_server_get_arrays(void **addresses, size_t count);

// Makes pinned and managed arrays readable as they are. The error is one that nobody collected.
// The server refuses every later call in this case.
const char *device_server_case_returned(void);
