// Dates and lengths of time, as people and course systems write them.
#pragma once

#include <stdbool.h>
#include <time.h>

// Reads 2026-03-01 23:59, 2026-03-01T23:59:00-07:00, 1 March 2026 11:59 PM, Mar 1, 2026 and the
// like. Without an offset the time is local; without a time it is the day's last second.
// 01/03/2026 is refused, because it means different days in different countries.
bool date_read(const char *string, time_t *when);

// Reads "2 days", "36h", "15 minutes", "1 week".
bool date_read_length(const char *string, long *seconds);

typedef struct {
    char chars[32];
} DateText;

// 2026-03-01 23:59:00 +0100, in local time.
DateText date_text(time_t when);
