// The harness's two calls in a graded case: see common/harness/device_server.h.
#include "common/harness/device_server.h"
#include "common/sim/client/connection/client.h"

const char *device_server_get_arrays(void *addresses[CALL_MOST_ARRAYS]) {
    client_install_fault_handler();
    ApiRequest request = client_request("the harness", REQUEST_GET_CASE_ARRAYS,
                                        &(ApiArguments){.result = addresses});
    request.payload_bytes = CALL_MOST_ARRAYS * sizeof *addresses;
    cudaError_t error = client_send(&request, addresses);
    client_take_last_error();
    return error != cudaSuccess ? cudaGetErrorString(error) : NULL;
}

void device_server_case_returned(Reply *reply) {
    cudaError_t error = client_take_last_error();
    if (error != cudaSuccess)
        reply_set_error(reply, cudaGetErrorString(error), cudaGetErrorName(error));
    ApiRequest request = client_request("the harness", REQUEST_CASE_RETURNED, &(ApiArguments){0});
    client_send(&request, NULL);
}
