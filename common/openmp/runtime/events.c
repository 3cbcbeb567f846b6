#include "common/openmp/runtime/events.h"

#include <assert.h>
#include <stdlib.h>

void events_subscribe(OmpObservers *observers, OmpEventKind kind, OmpEventHandler *handler,
                      void *observer) {
    int index = observers->counts[kind]++;
    assert(index < MOST_OBSERVERS_OF_A_KIND);
    observers->items[kind][index].handler = handler;
    observers->items[kind][index].observer = observer;
}

void events_stop(const OmpObservers *observers) {
    events_announce(observers, (OmpEvent){.kind = OMP_STOPPING});
    abort();
}

void events_stop_unsupported(const OmpObservers *observers, CodeOffset code, const char *feature) {
    events_announce(observers, (OmpEvent){OMP_UNSUPPORTED, code, .feature = feature});
    events_stop(observers);
}
