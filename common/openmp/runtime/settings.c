#include "common/openmp/runtime/settings.h"

#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static LoopSchedule parse_schedule(const char *text) {
    static const char *const kinds[] = {"", "static", "dynamic", "guided", "auto"};
    LoopSchedule schedule = {SCHEDULE_DYNAMIC, 1};
    const char *comma = strchr(text, ',');
    for (LoopScheduleKind kind = SCHEDULE_STATIC; kind <= SCHEDULE_AUTO; kind++)
        if (strcasestr(text, kinds[kind]))
            schedule = (LoopSchedule){kind, comma && atoi(comma + 1) > 0 ? atoi(comma + 1) : 0};
    return schedule;
}

OmpSettings settings_from_environment(void) {
    OmpSettings settings = {.team_size = REPORTED_CORES,
                            .active_levels = 1,
                            .schedule = parse_schedule(variable("OMP_SCHEDULE")),
                            .cancellation = strcasestr(variable("OMP_CANCELLATION"), "true")};
    if (atoi(variable("OMP_NUM_THREADS")) > 0)
        settings.team_size = atoi(variable("OMP_NUM_THREADS"));
    if (strcasestr(variable("OMP_NESTED"), "true") || strchr(variable("OMP_NUM_THREADS"), ','))
        settings.active_levels = MOST_ACTIVE_LEVELS;
    if (atoi(variable("OMP_MAX_ACTIVE_LEVELS")) > 0)
        settings.active_levels = atoi(variable("OMP_MAX_ACTIVE_LEVELS"));
    return settings;
}
