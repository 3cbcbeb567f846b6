#include "grader/course/date.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/course/number.h"

// A space in a format matches any amount of space, or none. Longer forms come first.
static const char *const weekday_formats[] = {"%a", NULL};
static const char *const day_formats[] = {"%Y-%m-%d",   "%Y/%m/%d", "%Y.%m.%d",
                                          "%d %b , %Y", "%d %b %Y", "%d-%b-%Y",
                                          "%b %d , %Y", "%b %d %Y", NULL};
static const char *const time_formats[] = {"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S",
                                           "%H-%M-%S",    "%H:%M",    NULL};
static const char *const zone_formats[] = {"%z", "UTC", "GMT", NULL};

// Moves past the first format that fits, and past what separates it from the next part.
static bool take(const char **at, const char *const *formats, struct tm *parts) {
    for (; *formats != NULL; formats++) {
        struct tm tried = *parts;
        const char *end = strptime(*at, *formats, &tried);
        if (end != NULL) {
            *parts = tried;
            *at = end + strspn(end, " ,");
            return true;
        }
    }
    return false;
}

static bool is_real_day(struct tm parts) {
    int day = parts.tm_mday;
    timegm(&parts); // Turns 30 February into a day in March.
    return parts.tm_mday == day && parts.tm_year >= 100 && parts.tm_year < 300;
}

// 14/03/2026 and 3/14/2026 can each be read one way only. With dots the day always comes first.
static bool take_numeric_day(const char **at, struct tm *parts) {
    static const char *const formats[] = {"%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"};
    struct tm found = {0};
    const char *end = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct tm tried = {0};
        const char *tried_end = strptime(*at, formats[i], &tried);
        if (tried_end == NULL || !is_real_day(tried))
            continue;
        if (end != NULL && tried.tm_mday != found.tm_mday)
            return false;
        found = tried, end = tried_end;
    }
    if (end == NULL)
        return false;
    *parts = found;
    *at = end + strspn(end, " ,");
    return true;
}

bool date_read(const char *string, time_t *when) {
    struct tm parts = {0};
    const char *at = string + strspn(string, " ");
    take(&at, weekday_formats, &parts);
    if (!(take_numeric_day(&at, &parts) || take(&at, day_formats, &parts)) || !is_real_day(parts))
        return false;
    at += strncmp(at, "at ", 3) == 0 ? 3 : *at == 'T' || *at == '-';
    if (!take(&at, time_formats, &parts))
        parts.tm_hour = 23, parts.tm_min = 59, parts.tm_sec = 59;
    if (*at == '.')
        at += strspn(at, ".0123456789 ");
    parts.tm_gmtoff = 0;
    bool has_zone = take(&at, zone_formats, &parts);
    long offset = parts.tm_gmtoff;
    parts.tm_isdst = -1;
    *when = has_zone ? timegm(&parts) - offset : mktime(&parts);
    return *at == '\0';
}

bool date_read_length(const char *string, long *seconds) {
    static const struct {
        const char *name;
        long seconds;
    } units[] = {{"minutes", 60}, {"mins", 60},    {"hours", 3600},
                 {"hrs", 3600},   {"days", 86400}, {"weeks", 7 * 86400}};
    char digits[16], unit[16], extra;
    double amount;
    if (sscanf(string + (*string == '+'), " %15[0-9.,] %15s %c", digits, unit, &extra) != 2 ||
        !number_read(digits, &amount) || amount > 1e6)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0) {
            *seconds = (long)(amount * units[i].seconds);
            return true;
        }
    }
    return false;
}

DateText date_text(time_t when) {
    DateText text = {0};
    struct tm parts;
    if (localtime_r(&when, &parts) != NULL)
        strftime(text.chars, sizeof text.chars, "%Y-%m-%d %H:%M:%S %z", &parts);
    return text;
}
