#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/harness/protocol.h"

static _Noreturn void misused(const Call *call, const char *sort, const char *name) {
    fprintf(stderr, "the driver asked for the %s \"%s\", which the case \"%s\" does not have\n",
            sort, name, call->name);
    exit(HARNESS_MISUSED);
}

bool call_is(const Call *call, const char *name) {
    return strcmp(call->name, name) == 0;
}

static const CallArray *find_array(const Call *call, const char *name) {
    for (int i = 0; i < call->array_count; i++)
        if (strcmp(call->arrays[i].name, name) == 0)
            return &call->arrays[i];
    return NULL;
}

void *call_array(const Call *call, const char *name) {
    const CallArray *array = find_array(call, name);
    if (array == NULL)
        misused(call, "array", name);
    return array->address;
}

void call_return_error(const Call *call, int error) {
    const CallArray *output = find_array(call, "error");
    if (output != NULL) {
        *(int *)output->address = error;
    } else if (error != 0) {
        fprintf(stderr, "%s: expected cudaSuccess, got CUDA error %d\n", call->name, error);
        exit(1);
    }
}

double call_number(const Call *call, const char *name) {
    for (int i = 0; i < call->number_count; i++)
        if (strcmp(call->numbers[i].name, name) == 0)
            return call->numbers[i].value;
    misused(call, "number", name);
}

long call_integer(const Call *call, const char *name) {
    return (long)call_number(call, name);
}
