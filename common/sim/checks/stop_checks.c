#include "common/sim/checks/stop_checks.h"

#include "common/sim/checks/report/bounds_report.h"
#include "common/sim/checks/report/fault_report.h"

// The event still describes the access that failed, and its mask has the lane at fault.
static void report_access(DeviceChecks *checks, const Event *event) {
    const PtxLocation *location = event->location;
    CheckedAccess checked = {
        .checks = checks,
        .event = event,
        .line_id = findings_line_id(&checks->findings, location->file, location->line),
        .mask = event->mask};
    Space space = event->access.space;
    if (event->fault.kind == FAULT_MISALIGNED)
        bounds_report_misaligned(&checked);
    else if (space == SPACE_GLOBAL || space == SPACE_CONSTANT)
        bounds_report_global(&checked);
    else
        bounds_report_variable(&checked);
}

void stop_checks_report(void *context, const Event *event) {
    DeviceChecks *checks = context;
    const Fault *fault = &event->fault;
    bool is_access = fault->kind == FAULT_ILLEGAL_ADDRESS || fault->kind == FAULT_MISALIGNED;
    if (is_access && fault->detail == NULL)
        report_access(checks, event);
    else if (fault_ends_kernel(fault->kind))
        faults_report(&checks->findings, event);
}
