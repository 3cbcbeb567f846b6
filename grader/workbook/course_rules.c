#include "grader/workbook/course_rules.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/workbook/lines.h"
#include "grader/workbook/screen.h"

enum { COURSE_LIMIT_BYTES = 1 << 20, LARGEST_WEIGHT = 1000 };

static bool set_weight(CourseRules *rules, const char *key, const char *value) {
    char *end;
    double weight = strtod(value, &end);
    for (int i = 0; i < CRITERIA; i++) {
        if (strcasecmp(key, criterion_names[i]) == 0) {
            rules->weights[i] = weight;
            return end != value && *end == '\0' && weight >= 0 && weight <= LARGEST_WEIGHT;
        }
    }
    return false;
}

static bool read_setting(const char *section, const char *line, CourseRules *rules) {
    char key[32] = "", value[sizeof rules->device] = "";
    if (sscanf(line, " %31[^=:;# \t]", key) != 1)
        return true; // A comment, or nothing.
    sscanf(line, " %*[^=:]%*c %31[^;# \t]", value);
    if (strcasecmp(section, "criteria") == 0)
        return set_weight(rules, key, value);
    if (strcasecmp(section, "course") != 0 || strcasecmp(key, "device") != 0)
        return true;
    for (size_t i = 0; i < sizeof value; i++)
        rules->device[i] = (char)tolower((unsigned char)value[i]);
    return grade_knows_device(rules->device);
}

int course_rules_parse(const char *text, CourseRules *rules) {
    *rules = (CourseRules){.weights = {1, 1, 1, 1}};
    StringList lines = lines_split(text);
    char section[32] = "";
    int bad_line = 0;
    for (size_t i = 0; i < lines.count && bad_line == 0; i++)
        if (sscanf(lines.items[i], " [ %31[^] ]", section) != 1 &&
            !read_setting(section, lines.items[i], rules))
            bad_line = (int)i + 1;
    strings_free(&lines);
    return bad_line;
}

bool course_rules_apply(const char *root, CourseRules *rules, GradeOptions *options) {
    char *path = text_format("%s/course.ini", root);
    char *text = file_read(path, COURSE_LIMIT_BYTES, NULL);
    int error = errno;
    free(path);
    if (text == NULL && error != ENOENT)
        screen_trouble("cannot read course.ini: %s", strerror(error));
    if (text == NULL)
        return error == ENOENT;
    int bad_line = course_rules_parse(text, rules);
    free(text);
    if (bad_line != 0) {
        screen_trouble("course.ini:%d: expected a device, or a criterion's weight from 0 to %d. "
                       "Put back the file that came with your handout.",
                       bad_line, LARGEST_WEIGHT);
        return false;
    }
    options->weights = rules->weights;
    options->skip_speed |= rules->weights[CRITERION_SPEED] == 0;
    // A class may be graded on a GPU that the student does not have at home.
    if (options->device == NULL && rules->device[0] != '\0' && strcmp(rules->device, "gpu") != 0)
        options->device = rules->device;
    return true;
}
