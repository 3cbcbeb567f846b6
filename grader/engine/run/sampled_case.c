#include "grader/engine/run/sampled_case.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static bool drop_undecided_evidence(Evidence *evidence) {
    for (size_t i = 0; i < evidence->finding_count; i++) {
        const Finding *finding = &evidence->findings[i];
        if (strcmp(finding->kind, UNDECIDED_KIND) == 0 ||
            finding->severity == SEVERITY_UNSUPPORTED) {
            evidence->finding_count = i;
            return true;
        }
    }
    return false;
}

// Host code that fills a buffer of this size is right, but we or a sandbox will have stopped it.
static bool ran_out_of_room(const TestProcess *tested) {
    return tested->status >= PROCESS_TIME_LIMIT || tested->reply.set_up_failed ||
           tested->server.failed ||
           (tested->status == PROCESS_SIGNALLED && tested->process.code == SIGKILL);
}

void sampled_case_review(TestProcess *tested) {
    tested->undecided = drop_undecided_evidence(&tested->evidence) || ran_out_of_room(tested);
    if (tested->undecided)
        test_process_stop(tested);
}

static bool has_fault_in_result(const Evidence *evidence) {
    for (size_t i = 0; i < evidence->finding_count; i++)
        if (evidence->findings[i].severity == SEVERITY_FAULT &&
            strcmp(evidence->findings[i].kind, "leak") != 0)
            return true;
    return false;
}

void sampled_case_judge(const TestProcess *tested, Run *run) {
    if (!has_fault_in_result(&tested->evidence))
        return;
    run_forget_failures(run, 0); // They are symptoms of the fault.
    char *title = run_title(run);
    case_fail(run, CRITERION_OUTPUT, "fails-at-limit", "%s fails, although the smaller cases pass",
              title);
    case_advise(run, "The README allows this size too. The cause is the fault shown for safety.");
    free(title);
}
