// A stamp says who touched a piece of memory, when, how and on which line. 0 is nobody.
//
// The time is in the top bits, so one comparison tells that a stamp is too old to matter. A time
// belongs to one warp, between two of its synchronisations: history.h knows whose it is.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t AccessRecord;
typedef uint64_t LogicalTime;

typedef enum {
    ROLE_READ,
    ROLE_VOLATILE_READ,
    ROLE_POLL,           // A volatile read whose value decides a branch, as a flag's does.
    ROLE_CAS_FIRST_READ, // The read that starts a compare-and-swap loop.
    ROLE_ATOMIC_READ,    // Also a compare-and-swap that failed.
    ROLE_WRITE,
    ROLE_VOLATILE_WRITE,
    ROLE_FLAG_WRITE, // A volatile write that comes after a fence.
    ROLE_ATOMIC,
    ROLE_BLOCK_ATOMIC, // Atomic only towards its own block, as atomicAdd_block is.
} AccessRole;

enum { RECORD_ROLE_SHIFT = 5, RECORD_LINE_SHIFT = 9, RECORD_TIME_SHIFT = 28 };
enum { RECORD_MAX_LINES = 1 << (RECORD_TIME_SHIFT - RECORD_LINE_SHIFT) };

// Every stamp of this time or later is at least this, and every earlier one is less.
static inline AccessRecord first_record_at(LogicalTime time) {
    return time << RECORD_TIME_SHIFT;
}

// The stamp of lane 0. Add a lane's number to get its own.
static inline AccessRecord record_make(LogicalTime time, int line_id, AccessRole role) {
    return first_record_at(time) | (AccessRecord)line_id << RECORD_LINE_SHIFT |
           (AccessRecord)role << RECORD_ROLE_SHIFT;
}

static inline LogicalTime record_time(AccessRecord record) {
    return record >> RECORD_TIME_SHIFT;
}

static inline int record_line_id(AccessRecord record) {
    return (record >> RECORD_LINE_SHIFT) % RECORD_MAX_LINES;
}

static inline AccessRole record_role(AccessRecord record) {
    return (record % (1 << RECORD_LINE_SHIFT)) >> RECORD_ROLE_SHIFT;
}

static inline int record_lane(AccessRecord record) {
    return record % (1 << RECORD_ROLE_SHIFT);
}

static inline bool role_writes(AccessRole role) {
    return role >= ROLE_WRITE;
}

static inline bool role_is_plain(AccessRole role) {
    return role == ROLE_READ || role == ROLE_WRITE;
}

static inline bool role_is_atomic_write(AccessRole role) {
    return role >= ROLE_ATOMIC;
}
