#include "grader/check/kernel.h"

enum { ROWS, MEAN_LENGTH, LONG_ROWS, LONG_LENGTH }; // The places in a case's sizes.
enum { BAND = 1024, MOST_SECTORS = 3, ENTRIES_PER_INSTRUCTION = 12 };

// Lengths depend on the sizes alone, so that every round of a timed case has the same arrays. The
// first row, the last and every seventh are empty. The long ones stand side by side in the middle.
static int row_length(const long *sizes, long row, Random *shape) {
    long from_middle = row - sizes[ROWS] / 2;
    if (from_middle >= 0 && from_middle < sizes[LONG_ROWS])
        return sizes[LONG_LENGTH] + from_middle;
    if (row % 7 == 0 || row == sizes[ROWS] - 1 || sizes[MEAN_LENGTH] == 0)
        return 0;
    return random_between(shape, 1, 7 * sizes[MEAN_LENGTH] / 3 - 1);
}

// Columns lie near the diagonal, as in most real matrices. Values are positive quarters and x holds
// positive halves, so sums are exact in any order, and one product dropped from a long row shows.
static void fill_entries(Run *run, const int *starts, long rows, int *columns, float *values) {
    Random random = *case_random(run);
    for (long row = 0; row < rows; row++) {
        for (long k = starts[row]; k < starts[row + 1]; k++) {
            uint64_t bits = random_next(&random);
            columns[k] = (int)(row + bits % BAND);
            values[k] = (float)(1 + (bits >> 62)) / 4;
        }
    }
    *case_random(run) = random;
}

static void advise(Run *run, long row, int length, float yours, double right) {
    if (length == 0)
        case_advise(run, "Row %ld is empty. Its y must still be set, to 0: y starts as garbage.",
                    row);
    else
        case_advise(
            run,
            "Row %ld has %d entries, and you gave %g for %g. Is each entry added once, by "
            "one lane?\nDo the sums of all the row's lanes, and of all its pieces, reach y?",
            row, length, yours, right);
}

static void check_multiply(Run *run, const long *sizes) {
    long rows = sizes[ROWS];
    case_place(run, ON_DEVICE);
    int *starts = case_input(run, "row_starts", ITEM_INT, 1, rows + 1);
    Random shape = {rows};
    for (long row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + row_length(sizes, row, &shape);
    long entries = starts[rows];
    case_number(run, "rows", rows);
    case_number(run, "entries", entries);
    int *columns = case_input(run, "columns", ITEM_INT, 1, entries);
    float *values = case_input(run, "values", ITEM_FLOAT, 1, entries);
    float *x = case_input(run, "x", ITEM_FLOAT, 1, rows + BAND);
    float *y = case_output(run, "y", ITEM_FLOAT, 1, rows);
    case_output(run, "scratch", ITEM_INT, 1, entries / 16 + 1024);
    fill_entries(run, starts, rows, columns, values);
    for (long i = 0; i < rows + BAND; i++)
        x[i] = (float)random_between(case_random(run), 1, 8) / 2;
    case_moves_bytes(run, 8.0 * entries + 12.0 * rows);
    if (!case_run(run))
        return;
    bool advised = false;
    for (long row = 0, sampled = 0; row < rows; row++) {
        int length = starts[row + 1] - starts[row];
        if (row != sampled && row != rows / 2)
            continue; // A timed case is sampled, but its long row is never passed over.
        sampled = row == sampled ? case_next(run, row, rows) : sampled;
        double right = 0;
        for (long k = starts[row]; k < starts[row + 1]; k++)
            right += values[k] * x[columns[k]];
        case_expect(run, y, row, right, 0);
        if (y[row] != right && !advised)
            advise(run, row, length, y[row], right);
        advised |= y[row] != right;
    }
}

static void check_shared_rows(Run *run, const long *sizes) {
    Random shape = {sizes[ROWS]};
    double bytes = 0;
    for (long row = 0; row < sizes[ROWS]; row++)
        bytes += (double)row_length(sizes, row, &shape) * sizeof(float);
    if (!kernel_does_the_work(run, 2 * bytes, sizes[ROWS]))
        return;
    double ratio = case_count(run, "values.load_sectors") / (bytes / 32);
    if (ratio <= MOST_SECTORS)
        return;
    case_fail(run, CRITERION_TECHNIQUE, "uncoalesced",
              "loads of values touch %.1f times the sectors that it fills; the target is %d", ratio,
              MOST_SECTORS);
    case_blame(run, "values.load_sectors");
    case_advise(run,
                "Neighbouring lanes read entries that lie far apart, and on average %.0f%% of a "
                "warp's lanes were\nat work. Let several lanes share a row, and read neighbouring "
                "entries of it. That is step 2.",
                100 * case_count(run, "lane_use"));
}

static void check_balance(Run *run, const long *sizes) {
    if (!kernel_does_the_work(run, 8.0 * sizes[LONG_LENGTH], sizes[ROWS]))
        return;
    double longest = case_count(run, "longest_warp_instructions");
    if (longest * ENTRIES_PER_INSTRUCTION <= sizes[LONG_LENGTH])
        return;
    case_fail(run, CRITERION_TECHNIQUE, "imbalance",
              "the busiest warp ran %.0f instructions; the target is %ld", longest,
              sizes[LONG_LENGTH] / ENTRIES_PER_INSTRUCTION);
    case_advise(run,
                "One row has %ld entries, and the whole GPU waits for the few lanes that walk "
                "along it.\nCut long rows into pieces, and share those among many warps. That is "
                "step 3.",
                sizes[LONG_LENGTH]);
}

// Three long rows from 1023 are one short of a power of two, exactly on it, and one past it.
static const Case cases[] = {
    {"sparse_multiply", check_multiply, .sizes = {6, 3}},
    {"sparse_multiply", check_multiply, .sizes = {1, 0, 1, 1}},
    {"sparse_multiply", check_multiply, .sizes = {3, 0}},
    {"sparse_multiply", check_multiply, .sizes = {257, 12}},
    {"sparse_multiply", check_multiply, .sizes = {40, 3, 3, 1023}},
    {"sparse_multiply", check_multiply, .sizes = {2003, 32}, .use = USE_LARGE,
     .technique = check_shared_rows},
    {"sparse_multiply", check_multiply, .sizes = {500, 32, 1, 100003}, .use = USE_LARGE,
     .technique = check_balance},
    {"sparse_multiply", check_multiply, .sizes = {100003, 8, 2000, 2000}, .use = USE_HARDWARE},
    {"sparse_multiply", check_multiply, .sizes = {3000, 32, 1, 30000}, .use = USE_MODELLED},
    {"sparse_multiply", check_multiply, .sizes = {400000, 32, 1, 50000}, .use = USE_TIMED},
};

const Chapter chapter = {
    .points = {[CRITERION_OUTPUT] = 3,
               [CRITERION_SAFETY] = 2,
               [CRITERION_TECHNIQUE] = 3,
               [CRITERION_SPEED] = 2},
    .first_step =
        "Do step 1 in rows_kernel: one thread for each row, and add_products with a stride of 1.",
    .technique = "lanes shared each row, and many warps shared the long one",
    .cases = cases,
    .case_count = COUNT_OF(cases),
};
