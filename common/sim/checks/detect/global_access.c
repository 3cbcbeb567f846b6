#include "common/sim/checks/detect/global_access.h"

#include "common/sim/checks/detect/race_detector.h"
#include "common/sim/checks/detect/transfer_check.h"
#include "common/sim/checks/detect/unwritten_read.h"
#include "common/sim/checks/report/bounds_report.h"

static LaneMask lanes_inside(const Allocation *allocation, const WarpAccess *access,
                             LaneMask mask) {
    if (allocation_holds(allocation, access->lowest, access->bytes) &&
        allocation_holds(allocation, access->highest, access->bytes))
        return mask;
    LaneMask inside = 0;
    FOR_EACH_LANE(lane, mask) {
        if (allocation_holds(allocation, access->address[lane], access->bytes))
            inside |= 1u << lane;
    }
    return inside;
}

void global_visit(Visit *visit) {
    const WarpAccess *access = &visit->event->access;
    visit->offset_mask = UINT64_MAX;
    visit->floor = visit->checks->history.floor;
    for (LaneMask left = visit->mask; left != 0; left &= ~visit->mask) {
        uint64_t address = access->address[first_lane(left)];
        Allocation *allocation = heap_find(visit->checks->heap, address);
        if (allocation == NULL || !allocation_holds(allocation, address, access->bytes)) {
            visit->mask = 1u << first_lane(left);
            bounds_report_global(visit);
            continue;
        }
        visit->mask = lanes_inside(allocation, access, left);
        visit->allocation = allocation;
        visit->shadow = global_shadow(allocation);
        unwritten_visit(visit);
        race_visit(visit);
        if (visit->checks->rival_count > 0)
            transfer_check_rivals(visit);
    }
}
