#include "common/openmp/checks/races.h"

#include <string.h>

enum { MOST_PAIRS = 256 };

static bool is_new_pair(DataRaces *races, const AccessRecord *earlier, const AccessRecord *later) {
    size_t known = races->seen_pairs.count;
    if (known < MOST_PAIRS)
        address_map_get(&races->seen_pairs, (uintptr_t)earlier->code << 32 | later->code, 1);
    return races->seen_pairs.count > known;
}

static bool is_known(const DataRaces *races, const DataRace *race) {
    for (const DataRace *known = races->items; known < races->items + races->count; known++) {
        if (known->earlier.code == race->later.code || known->later.code == race->later.code)
            return true;
        if (known->name.is_static && known->address == race->address)
            return true;
        if (race->name.block != 0 && known->name.block == race->name.block)
            return true;
        if (strcmp(known->name.variable, race->name.variable) == 0 &&
            known->name.declared_at == race->name.declared_at)
            return true;
    }
    return false;
}

void races_add(DataRaces *races, uintptr_t address, const AccessRecord *earlier,
               const AccessRecord *later) {
    for (int i = races->reported; i < races->count; i++)
        if (races->items[i].address == address && !(races->items[i].later.flags & ACCESS_WRITE))
            races->items[i].is_update |= later->flags & ACCESS_WRITE;
    if (races->count == MOST_DATA_RACES || !is_new_pair(races, earlier, later))
        return;
    const OmpTeam *team = races->runtime->current->team;
    while (team->size == 1)
        team = team->parent->team;
    const CountedArray *counted = array_counts_find(races->arrays, address);
    MemoryName name =
        names_find(races->findings->symbols, address, counted ? &counted->array : NULL);
    DataRace race = {address, *earlier, *later, name, false, team->work_is_divided};
    if (!is_known(races, &race))
        races->items[races->count++] = race;
}

void races_report(DataRaces *races) {
    while (races->reported < races->count)
        race_messages_report(races->findings, &races->items[races->reported++]);
}

static void report_on_event(void *observer, const OmpEvent *event) {
    (void)event;
    races_report(observer);
}

void races_start(DataRaces *races, OmpRuntime *runtime, const ArrayCounts *arrays,
                 FindingLog *findings) {
    races->runtime = runtime;
    races->arrays = arrays;
    races->findings = findings;
    events_subscribe(&runtime->observers, OMP_TIME_SLICE_ENDED, report_on_event, races);
    events_subscribe(&runtime->observers, OMP_TEAM_ENDED, report_on_event, races);
    events_subscribe(&runtime->observers, OMP_UNSUPPORTED, report_on_event, races);
}
