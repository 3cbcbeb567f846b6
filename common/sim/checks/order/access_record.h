// A stamp says who touched a piece of memory, when, how and on which line. 0 is nobody.
//
// The time is in the top bits, so one comparison tells that a stamp is too old to matter. A time
// belongs to one warp, between two of its synchronisations: history.h knows whose it is.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Stamp;
typedef uint64_t Time;

typedef enum {
    TOUCH_READ,
    TOUCH_VOLATILE_READ,
    TOUCH_POLL,        // A volatile read whose value decides a branch, as a flag's does.
    TOUCH_GUESS,       // The read that starts a compare-and-swap loop.
    TOUCH_ATOMIC_READ, // Also a compare-and-swap that failed.
    TOUCH_WRITE,
    TOUCH_VOLATILE_WRITE,
    TOUCH_FLAG_WRITE, // A volatile write that comes after a fence.
    TOUCH_ATOMIC,
    TOUCH_BLOCK_ATOMIC, // Atomic only towards its own block, as atomicAdd_block is.
} Touch;

enum { STAMP_TOUCH_AT = 5, STAMP_SITE_AT = 9, STAMP_TIME_AT = 28 };
enum { STAMP_SITES = 1 << (STAMP_TIME_AT - STAMP_SITE_AT) };

// Every stamp of this time or later is at least this, and every earlier one is less.
static inline Stamp stamp_floor(Time time) {
    return time << STAMP_TIME_AT;
}

// The stamp of lane 0. Add a lane's number to get its own.
static inline Stamp stamp_make(Time time, int site, Touch touch) {
    return stamp_floor(time) | (Stamp)site << STAMP_SITE_AT | (Stamp)touch << STAMP_TOUCH_AT;
}

static inline Time stamp_time(Stamp stamp) {
    return stamp >> STAMP_TIME_AT;
}

static inline int stamp_site(Stamp stamp) {
    return (stamp >> STAMP_SITE_AT) % STAMP_SITES;
}

static inline Touch stamp_touch(Stamp stamp) {
    return (stamp % (1 << STAMP_SITE_AT)) >> STAMP_TOUCH_AT;
}

static inline int stamp_lane(Stamp stamp) {
    return stamp % (1 << STAMP_TOUCH_AT);
}

static inline bool touch_writes(Touch touch) {
    return touch >= TOUCH_WRITE;
}

static inline bool touch_is_plain(Touch touch) {
    return touch == TOUCH_READ || touch == TOUCH_WRITE;
}

static inline bool touch_updates(Touch touch) {
    return touch >= TOUCH_ATOMIC;
}
