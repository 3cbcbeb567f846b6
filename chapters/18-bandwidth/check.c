#include <math.h>

#include "grader/check/kernel.h"

enum { TO_DEVICE = 1, TO_HOST, WITHIN }; // The values of cudaMemcpyKind.
enum { PAGEABLE, PINNED };
enum { MIB = 1 << 20, REPEATS = 3, MOST_COPIES = 4 };

static const struct {
    const char *words, *bytes[2]; // The counts for pageable and for pinned memory.
} kinds[] = {
    [TO_DEVICE] = {"to the device", {"pageable_to_device_bytes", "pinned_to_device_bytes"}},
    [TO_HOST] = {"to the host", {"pageable_to_host_bytes", "pinned_to_host_bytes"}},
    [WITHIN] = {"within the device", {"device_to_device_bytes", "device_to_device_bytes"}},
};

static const char *sort_of(const long *sizes) {
    return sizes[0] == WITHIN ? "" : sizes[1] == PINNED ? "pinned " : "pageable ";
}

static double copies_made(Run *run, const long *sizes) {
    return case_count(run, kinds[sizes[0]].bytes[sizes[1]]) / (double)sizes[2];
}

static bool really_measures(Run *run, const long *sizes) {
    if (copies_made(run, sizes) < REPEATS) {
        case_fail(run, CRITERION_OUTPUT, "copies-missing",
                  "measure_bandwidth was to time %d %scopies %s, and made %.3g", REPEATS,
                  sort_of(sizes), kinds[sizes[0]].words, copies_made(run, sizes));
        if (sizes[1] == PINNED && case_count(run, "pinned_bytes") == 0)
            case_advise(run, "Nothing was pinned. Pinned memory comes from cudaMallocHost.");
        else
            case_advise(run, "Copy all `bytes` bytes `repeats` times, between the two events.");
        return false;
    }
    if (case_count(run, "event_timings") > 0)
        return true;
    case_fail(run, CRITERION_OUTPUT, "no-events",
              "measure_bandwidth's figure does not come from events");
    case_advise(
        run, "Record an event on each side of the copies, and ask cudaEventElapsedTime. The host's "
             "clock sees only when a call returns, which may be before the copy has ended.");
    return false;
}

// A wrong figure is most often the right one times a number that tells its own story.
static const char *explain(double ratio, long kind) {
    static const struct {
        double ratio;
        const char *advice;
    } stories[] = {
        {1.0 / REPEATS, "The time is for all the repeats, so the bytes must be too."},
        {REPEATS / (REPEATS + 1.0),
         "Is the warm-up copy between the events? It belongs before the first."},
        {1e-3, "cudaEventElapsedTime gives milliseconds, not seconds."},
        {1e3, "A GB is 1e9 bytes, and a second is 1e3 milliseconds."},
        {1e9 / (1 << 30), "A GB is 1e9 bytes here, not 2^30."},
        {2, "Only a copy within the device counts its bytes twice."},
    };
    if (kind == WITHIN && fabs(ratio - 0.5) < 0.02)
        return "Within the device each byte is both read and written, so it counts twice.";
    for (size_t i = 0; i < COUNT_OF(stories); i++)
        if (fabs(ratio / stories[i].ratio - 1) < 0.03)
            return stories[i].advice;
    return "Divide the bytes that moved between the events by the time between them.";
}

// The sizes are a kind, PINNED or not, the bytes, and the modelled MB/s, which is 0 on a real GPU.
static void check_measure(Run *run, const long *sizes) {
    bool real = sizes[3] == 0;
    case_number(run, "kind", sizes[0]);
    case_number(run, "pinned", sizes[1]);
    case_number(run, "bytes", sizes[2]);
    case_number(run, "repeats", REPEATS);
    case_number(run, "real", real);
    int *error = case_output(run, "error", ITEM_INT, 1, 1);
    double *rates = case_output(run, "rates", ITEM_DOUBLE, 1, 2);
    if (!case_run(run) || !kernel_returned_success(run, *error))
        return;
    if (!real && (!case_is_counted(run) || !really_measures(run, sizes)))
        return;
    // A real link is shared with other programs, and its rate depends on which core is asking.
    double right = real ? rates[1] : sizes[3] / 1e3, slack = real ? 3 : 1.05;
    if (right == 0 || (rates[0] >= right / slack && rates[0] <= right * slack))
        return;
    case_fail(run, CRITERION_OUTPUT, "wrong-figure",
              "measure_bandwidth reports %.4g GB/s for %scopies %s", rates[0], sort_of(sizes),
              kinds[sizes[0]].words);
    case_advise(run, "%s %.4g GB/s for copies of %ld MiB.\n%s",
                real ? "On this GPU the driver measured" : "This simulated device gives", right,
                sizes[2] / MIB, explain(rates[0] / right, sizes[0]));
}

static void check_warm_up(Run *run, const long *sizes) {
    if (copies_made(run, sizes) > REPEATS)
        return;
    case_fail(run, CRITERION_TECHNIQUE, "no-warm-up",
              "measure_bandwidth times its very first copy");
    case_advise(run, "On a real GPU the first copy also pays for setting up, which the simulator "
                     "leaves out.\nMake the same copy once before you record the first event.");
}

static void check_window(Run *run, const long *sizes) {
    long width = sizes[0], height = sizes[1], left = sizes[2], top = sizes[3],
         picture_width = sizes[4];
    case_number(run, "picture_width", picture_width);
    case_number(run, "left", left);
    case_number(run, "top", top);
    case_number(run, "width", width);
    case_number(run, "height", height);
    int *error = case_output(run, "error", ITEM_INT, 1, 1);
    case_place(run, ON_PINNED);
    float *picture = case_input(run, "picture", ITEM_FLOAT, top + height, picture_width);
    case_place(run, ON_DEVICE);
    float *packed = case_output(run, "packed", ITEM_FLOAT, height, width);
    case_fill_random(run, picture, 0, 100);
    case_moves_bytes(run, 4.0 * width * height);
    if (!case_run(run) || !kernel_returned_success(run, *error))
        return;
    for (long i = 0; i < width * height; i = case_next(run, i, width * height))
        case_expect(run, packed, i, picture[(top + i / width) * picture_width + left + i % width],
                    0);
    if (case_is_wrong(run))
        case_advise(
            run,
            "Each pitch is the bytes from one row to the next: the window's width in `packed`, and "
            "the picture's in `picture`. The width is in bytes too, and the height in rows.");
}

static void check_few_copies(Run *run, const long *sizes) {
    double copies = case_count(run, "host_to_device_copies"), bytes = 4.0 * sizes[0] * sizes[1];
    double sent = case_count(run, "host_to_device_bytes");
    if (copies > MOST_COPIES) {
        case_fail(run, CRITERION_TECHNIQUE, "small-copies",
                  "upload_window makes %.0f copies for %ld rows", copies, sizes[1]);
        case_advise(run,
                    "Each costs microseconds, however small it is. The target is at most %d. "
                    "cudaMemcpy2D moves a whole rectangle in one.",
                    MOST_COPIES);
    } else if (sent != bytes) {
        case_fail(run, CRITERION_TECHNIQUE, "wrong-bytes-sent",
                  "upload_window copies %.0f bytes to the device for a window of %.0f", sent,
                  bytes);
        case_advise(run, "Send the window with a copy, and nothing that lies outside it.");
    }
}

#define SIMULATED(device, ...)                                                                     \
    {                                                                                              \
        "measure_bandwidth", check_measure, .sizes = {__VA_ARGS__}, .use = USE_SIMULATED,          \
                                            .technique = check_warm_up,                            \
                                            .environment = "SIM_DEVICE=" device                    \
    }

static const Case cases[] = {
    SIMULATED("ion", TO_DEVICE, PAGEABLE, MIB, 876),
    SIMULATED("ion", TO_HOST, PINNED, MIB, 1440),
    SIMULATED("ion", WITHIN, PAGEABLE, MIB, 5200),
    SIMULATED("h100", TO_HOST, PAGEABLE, 2L * MIB, 9600),
    SIMULATED("h100", TO_DEVICE, PINNED, 8L * MIB, 43600),
    {"measure_bandwidth", check_measure, .sizes = {TO_DEVICE, PAGEABLE, 16L * MIB},
     .use = USE_HARDWARE},
    {"measure_bandwidth", check_measure, .sizes = {TO_HOST, PINNED, 16L * MIB},
     .use = USE_HARDWARE},
    {"measure_bandwidth", check_measure, .sizes = {WITHIN, PAGEABLE, 32L * MIB},
     .use = USE_HARDWARE},
    {"upload_window", check_window, .sizes = {3, 2, 1, 1, 5}},
    {"upload_window", check_window, .sizes = {1, 1, 0, 0, 1}},
    {"upload_window", check_window, .sizes = {37, 61, 63, 7, 100}, .technique = check_few_copies},
    // The scaled device's link is slow, so only rows this short cost less to send than to start.
    {"upload_window", check_window, .sizes = {4, 512, 32, 3, 96}, .use = USE_MODELLED},
    {"upload_window", check_window, .sizes = {4096, 4000, 128, 3, 4352}, .use = USE_TIMED},
};

const Chapter chapter = {
    .points = {[CRITERION_OUTPUT] = 4,
               [CRITERION_SAFETY] = 2,
               [CRITERION_TECHNIQUE] = 2,
               [CRITERION_SPEED] = 2},
    .first_step = "Start with time_copies and rate_of. `make run` then shows your first figures.",
    .technique = "each measurement was warmed up, and the window went in few copies",
    .cases = cases,
    .case_count = COUNT_OF(cases),
};
