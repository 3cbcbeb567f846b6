// The many forms of cudaMemcpy and cudaMemset, each brought to one: rows of bytes.
#include "common/sim/client/api/errors.h"
#include "common/sim/client/connection/client.h"
#include "common/sim/client/host/host_blocks.h"

static ApiArguments rows_of(const void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t row_bytes, size_t rows) {
    return (ApiArguments){.copy = {.to = to,
                                   .from = from,
                                   .to_pitch = to_pitch,
                                   .from_pitch = from_pitch,
                                   .row_bytes = row_bytes,
                                   .rows = rows}};
}

static ApiArguments one_row(const void *to, const void *from, size_t bytes) {
    return rows_of(to, bytes, from, bytes, bytes, 1);
}

static ApiArguments in_stream(ApiArguments arguments, cudaStream_t stream) {
    arguments.stream = stream;
    arguments.copy.is_async = true;
    return arguments;
}

static cudaError_t send_copy(const char *name, RequestKind request, ApiArguments arguments,
                             enum cudaMemcpyKind kind) {
    CopyArguments *copy = &arguments.copy;
    copy->kind = kind;
    if (copy->rows > 0) {
        size_t last_row = copy->rows - 1;
        copy->to_block = host_blocks_find(copy->to, last_row * copy->to_pitch + copy->row_bytes);
        copy->from_block =
            host_blocks_find(copy->from, last_row * copy->from_pitch + copy->row_bytes);
    }
    client_install_fault_handler();
    return client_call(name, request, &arguments);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return send_copy(__func__, REQUEST_COPY, one_row(to, from, bytes), kind);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return send_copy(__func__, REQUEST_COPY, in_stream(one_row(to, from, bytes), stream), kind);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t row_bytes, size_t rows, enum cudaMemcpyKind kind) {
    ApiArguments arguments = rows_of(to, to_pitch, from, from_pitch, row_bytes, rows);
    return send_copy(__func__, REQUEST_COPY, arguments, kind);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t row_bytes, size_t rows, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    ApiArguments arguments = rows_of(to, to_pitch, from, from_pitch, row_bytes, rows);
    return send_copy(__func__, REQUEST_COPY, in_stream(arguments, stream), kind);
}

static void *corner(struct cudaPitchedPtr box, struct cudaPos at, size_t layer) {
    return (char *)box.ptr + ((at.z + layer) * box.ysize + at.y) * box.pitch + at.x;
}

// `stream` is NULL for the blocking form.
static cudaError_t copy_layers(const char *name, const struct cudaMemcpy3DParms *copy,
                               const cudaStream_t *stream) {
    if (copy->srcArray != NULL || copy->dstArray != NULL)
        return errors_unsupported("CUDA arrays");
    if (copy->extent.depth == 0)
        return client_call(name, REQUEST_NOTHING, &(ApiArguments){0});
    cudaError_t error = cudaSuccess;
    for (size_t layer = 0; layer < copy->extent.depth && error == cudaSuccess; layer++) {
        ApiArguments rows = rows_of(corner(copy->dstPtr, copy->dstPos, layer), copy->dstPtr.pitch,
                                    corner(copy->srcPtr, copy->srcPos, layer), copy->srcPtr.pitch,
                                    copy->extent.width, copy->extent.height);
        error = send_copy(name, REQUEST_COPY, stream != NULL ? in_stream(rows, *stream) : rows,
                          copy->kind);
    }
    return error;
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    return copy_layers(__func__, copy, NULL);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    return copy_layers(__func__, copy, &stream);
}

// The side that is the symbol stays NULL. The server fills it in.
static ApiArguments with_symbol(ApiArguments arguments, const void *symbol, size_t offset) {
    arguments.pointer = symbol;
    arguments.copy.symbol_offset = offset;
    return arguments;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind) {
    ApiArguments arguments = with_symbol(one_row(NULL, from, bytes), symbol, offset);
    return send_copy(__func__, REQUEST_COPY_TO_SYMBOL, arguments, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    ApiArguments arguments = with_symbol(one_row(NULL, from, bytes), symbol, offset);
    return send_copy(__func__, REQUEST_COPY_TO_SYMBOL, in_stream(arguments, stream), kind);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind) {
    ApiArguments arguments = with_symbol(one_row(to, NULL, bytes), symbol, offset);
    return send_copy(__func__, REQUEST_COPY_FROM_SYMBOL, arguments, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    ApiArguments arguments = with_symbol(one_row(to, NULL, bytes), symbol, offset);
    return send_copy(__func__, REQUEST_COPY_FROM_SYMBOL, in_stream(arguments, stream), kind);
}

static cudaError_t send_set(const char *name, ApiArguments arguments, int value) {
    arguments.value = value;
    return client_call(name, REQUEST_SET, &arguments);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
    return send_set(__func__, one_row(to, NULL, bytes), value);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    return send_set(__func__, in_stream(one_row(to, NULL, bytes), stream), value);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t row_bytes, size_t rows) {
    return send_set(__func__, rows_of(to, pitch, NULL, 0, row_bytes, rows), value);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t row_bytes, size_t rows,
                              cudaStream_t stream) {
    return send_set(__func__, in_stream(rows_of(to, pitch, NULL, 0, row_bytes, rows), stream),
                    value);
}

static cudaError_t set_layers(const char *name, struct cudaPitchedPtr box, int value,
                              struct cudaExtent extent, const cudaStream_t *stream) {
    if (extent.depth == 0)
        return client_call(name, REQUEST_NOTHING, &(ApiArguments){0});
    cudaError_t error = cudaSuccess;
    for (size_t layer = 0; layer < extent.depth && error == cudaSuccess; layer++) {
        void *to = corner(box, (struct cudaPos){0}, layer);
        ApiArguments rows = rows_of(to, box.pitch, NULL, 0, extent.width, extent.height);
        error = send_set(name, stream != NULL ? in_stream(rows, *stream) : rows, value);
    }
    return error;
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr box, int value, struct cudaExtent extent) {
    return set_layers(__func__, box, value, extent, NULL);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    return set_layers(__func__, box, value, extent, &stream);
}
