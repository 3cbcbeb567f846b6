#include "common/sim/client/api/graded_case.h"

#include <stdio.h>

#include "common/sim/client/connection/client.h"

static const char *describe(cudaError_t error) {
    static char text[200];
    snprintf(text, sizeof text, "%s (%s)", cudaGetErrorString(error), cudaGetErrorName(error));
    return error != cudaSuccess ? text : NULL;
}

const char *device_server_get_arrays(void **addresses, size_t count) {
    client_install_fault_handler();
    ApiRequest request = client_request("the harness", REQUEST_GET_CASE_ARRAYS,
                                        &(ApiArguments){.result = addresses});
    request.payload_bytes = count * sizeof *addresses;
    cudaError_t error = client_send(&request, addresses);
    client_take_last_error();
    return describe(error);
}

const char *device_server_case_returned(void) {
    cudaError_t uncollected = client_take_last_error();
    ApiRequest request = client_request("the harness", REQUEST_CASE_RETURNED, &(ApiArguments){0});
    client_send(&request, NULL);
    return describe(uncollected);
}
