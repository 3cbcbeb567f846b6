// Chapter 30 beside cuSPARSE, on two matrices of 2^21 rows whose columns lie near the diagonal.
// Links: -lcusparse
#include <cusparse.h>

#include "sparse.h"
#include "tests/bench/peers/peer.cuh"

enum { ROWS = 1 << 21, GAP = 32, LONGEST_ROW = 1 << 15, COLUMNS = ROWS + GAP * LONGEST_ROW };

static Matrix matrix;
static float *x, *our_y, *their_y;
static int *scratch;
static cusparseHandle_t library;
static cusparseSpMatDescr_t their_matrix;
static cusparseDnVecDescr_t their_input, their_output;
static const float one = 1, zero = 0;

// The arguments that cuSPARSE's three calls share.
#define PRODUCT                                                                                    \
    library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, their_matrix, their_input, &zero,             \
        their_output, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT

static void ours(void *) {
    DEMO_CHECK(sparse_multiply(matrix, x, our_y, scratch));
}

static void theirs(void *room) {
    PEER_CHECK(cusparseSpMV(PRODUCT, room));
}

static int even_length(int row) {
    return 24 + peer_hash(row) % 17;
}

static int uneven_length(int row) {
    return row % 8191 == 0 ? LONGEST_ROW : row % 7 == 0 ? 0 : (int)(peer_hash(row) % 65);
}

// A row's columns rise and never repeat, as cuSPARSE expects.
static __global__ void choose_columns(const int *starts, int *columns) {
    int row = blockIdx.x;
    for (int k = starts[row] + threadIdx.x; k < starts[row + 1]; k += blockDim.x)
        columns[k] = row + (k - starts[row]) * GAP + peer_hash(k) % GAP;
}

static void make_matrix(int (*length)(int row)) {
    static int starts[ROWS + 1];
    for (int row = 0; row < ROWS; row++)
        starts[row + 1] = starts[row] + length(row);
    int entries = starts[ROWS];
    int *device_starts = (int *)demo_device_array(starts, sizeof starts);
    int *columns = (int *)demo_device_array(NULL, entries * sizeof(int));
    float *values = peer_random_floats(entries, 1, 0, 1);
    choose_columns<<<ROWS, 32>>>(device_starts, columns);
    matrix = {ROWS, entries, device_starts, columns, values};
    scratch = (int *)peer_random_words(sparse_scratch_count(entries), 2);
    PEER_CHECK(cusparseCreateCsr(&their_matrix, ROWS, COLUMNS, entries, device_starts, columns,
                                 values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
}

static bool compare(const char *name, int (*length)(int row)) {
    make_matrix(length);
    size_t room_bytes;
    PEER_CHECK(cusparseSpMV_bufferSize(PRODUCT, &room_bytes));
    void *room = demo_device_array(NULL, room_bytes + 1);
#if CUDART_VERSION >= 12040
    PEER_CHECK(cusparseSpMV_preprocess(PRODUCT, room)); // Not timed, which favours the peer.
#endif
    peer_compare(
        {name, "cusparseSpMV", ours, theirs, 8.0 * matrix.entries + 12.0 * ROWS, 0, "GB/s", 90},
        room);
    return peer_outputs_agree(our_y, their_y, ROWS, 1e-6f, 1e-4f);
}

int main(void) {
    peer_require_gpu();
    x = peer_random_floats(COLUMNS, 3, 0, 1);
    our_y = peer_random_floats(ROWS, 4, 0, 1);
    their_y = peer_random_floats(ROWS, 5, 0, 1);
    PEER_CHECK(cusparseCreate(&library));
    PEER_CHECK(cusparseCreateDnVec(&their_input, COLUMNS, x, CUDA_R_32F));
    PEER_CHECK(cusparseCreateDnVec(&their_output, ROWS, their_y, CUDA_R_32F));
    bool even = compare("rows of 24 to 40", even_length);
    bool uneven = compare("rows of 0 to 64, and a few of 32768", uneven_length);
    return !(even && uneven);
}
