#include "common/sim/client/api/errors.h"

#include "common/sim/client/connection/client.h"

cudaError_t cudaGetLastError(void) {
    return client_query_last_error(true);
}

cudaError_t cudaPeekAtLastError(void) {
    return client_query_last_error(false);
}

int errors_unsupported(const char *what) {
    return client_call(what, REQUEST_UNSUPPORTED, &(ApiArguments){0});
}
