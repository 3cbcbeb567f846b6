// What happens when no observer is linked: nothing.
#include "common/evidence/observer.h"

__attribute__((weak)) void observer_array(const char *name, void *address, size_t item_bytes,
                                          size_t count, Role role) {
    (void)name, (void)address, (void)item_bytes, (void)count, (void)role;
}

__attribute__((weak)) void observer_begin(void) {}

__attribute__((weak)) void observer_end(void) {}
