#include "grader/check/kernel.h"

bool kernel_does_the_work(Run *run, double bytes_read, double bytes_written) {
    double read = case_count(run, "global_load_bytes");
    double written = case_count(run, "global_store_bytes") + 4 * case_count(run, "global_atomics");
    if (read >= bytes_read && written >= bytes_written)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "work-on-host",
              "the result of %s was not computed by a kernel", case_name(run));
    if (case_count(run, "launches") == 0)
        case_advise(run, "No kernel ran at all.");
    else
        case_advise(run,
                    "Kernels read %.0f bytes and wrote %.0f. The job takes at least %.0f and %.0f.",
                    read, written, bytes_read, bytes_written);
    case_advise(run, "The answer is right, but the exercise is to have the GPU find it.");
    case_no_progress(run);
    return false;
}

bool kernel_uses_warps(Run *run, int warps) {
    double all = case_count(run, "instructions"),
           longest = case_count(run, "longest_warp_instructions");
    if (longest * warps <= all)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "too-few-threads",
              "one group of 32 threads did %.0f%% of the work of %s", 100 * longest / all,
              case_name(run));
    case_advise(run,
                "A GPU's thread is slow; its speed comes from having thousands at work at once.\n"
                "Spread this case over at least %d threads.",
                32 * warps);
    return false;
}

static bool check_sectors(Run *run, const char *verb, const char *sectors_name,
                          const char *excess_name, double allowed) {
    double sectors = case_count(run, sectors_name);
    double least = sectors - case_count(run, excess_name);
    if (sectors <= allowed * least)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "uncoalesced",
              "global %s touch %.1f times more sectors than their bytes need", verb,
              sectors / least);
    case_blame(run, excess_name);
    case_advise(run,
                "Memory moves in sectors of 32 bytes: %.0f here, where %.0f would do. The target "
                "is %g times.\n"
                "Have neighbouring threads touch neighbouring addresses. `make profile` draws what "
                "one warp did.",
                sectors, least, allowed);
    return false;
}

bool kernel_coalesces(Run *run, double allowed) {
    return check_sectors(run, "loads", "global_load_sectors", "global_load_excess_sectors",
                         allowed) &&
           check_sectors(run, "stores", "global_store_sectors", "global_store_excess_sectors",
                         allowed);
}

bool kernel_avoids_bank_conflicts(Run *run, double allowed) {
    double conflicts = case_count(run, "shared_bank_conflicts");
    double requests =
        case_count(run, "shared_load_requests") + case_count(run, "shared_store_requests");
    if (conflicts <= allowed * requests)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "bank-conflicts",
              "bank conflicts make shared memory %.1f times slower than it could be",
              1 + conflicts / requests);
    case_blame(run, "shared_bank_conflicts");
    case_advise(
        run,
        "Word i of shared memory lies in bank i %% 32, and a bank serves one word at a time. "
        "Threads of\n"
        "a warp that are a multiple of 32 words apart take turns. `make profile` draws the banks.");
    return false;
}

bool kernel_does_the_arithmetic(Run *run, double flops) {
    double done = case_count(run, "flops");
    if (done >= flops)
        return true;
    case_fail(run, CRITERION_TECHNIQUE, "work-on-host",
              "the arithmetic of %s was not done by a kernel", case_name(run));
    case_advise(run,
                "Kernels made %.0f floating-point operations. The job takes at least %.0f.\n"
                "The answer is right, but the exercise is to have the GPU find it.",
                done, flops);
    case_no_progress(run);
    return false;
}
