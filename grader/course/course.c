#include "grader/course/course.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

Course course_default(void) {
    Course course = {.name = text_copy("Threads to Warps"),
                     .encoding = text_copy("UTF-8"),
                     .scoring = scoring_rules_default(),
                     .late_percent_most = 100};
    strcpy(course.scoring.device, "sim");
    return course;
}

void course_free(Course *course) {
    for (size_t i = 0; i < course->assignment_count; i++) {
        free(course->assignments[i].name);
        free(course->assignments[i].moodle_worksheet);
        free(course->assignments[i].canvas_column);
        strings_free(&course->assignments[i].chapters);
        for (size_t n = 0; n < course->assignments[i].item_count; n++)
            free(course->assignments[i].items[n].name);
        free(course->assignments[i].items);
    }
    for (size_t i = 0; i < course->alias_count; i++) {
        free(course->aliases[i].alias);
        free(course->aliases[i].student);
    }
    strings_free(&course->settings);
    for (size_t i = 0; i < course->chapter_weight_count; i++)
        free(course->chapter_weights[i].chapter);
    for (size_t i = 0; i < course->extension_count; i++) {
        free(course->extensions[i].student);
        free(course->extensions[i].assignment);
    }
    void *owned[] = {course->name,        course->roster,          course->encoding,
                     course->assignments, course->chapter_weights, course->extensions,
                     course->aliases,     course->private_folder};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    *course = (Course){0};
}

double course_chapter_weight(const Course *course, const char *chapter) {
    for (size_t i = 0; i < course->chapter_weight_count; i++)
        if (strcmp(course->chapter_weights[i].chapter, chapter) == 0)
            return course->chapter_weights[i].weight;
    return 1;
}

const Assignment *course_assignment_of(const Course *course, const char *chapter) {
    for (size_t i = 0; i < course->assignment_count; i++)
        for (size_t c = 0; c < course->assignments[i].chapters.count; c++)
            if (strcmp(course->assignments[i].chapters.items[c], chapter) == 0)
                return &course->assignments[i];
    return NULL;
}

const Assignment *course_find_assignment(const Course *course, const char *name) {
    for (size_t i = 0; i < course->assignment_count; i++)
        if (strcasecmp(course->assignments[i].name, name) == 0)
            return &course->assignments[i];
    return NULL;
}

const uint64_t *course_fixed_seed(const Course *course, const Assignment *assignment) {
    if (assignment != NULL && assignment->has_seed)
        return &assignment->seed;
    return course->has_seed ? &course->seed : NULL;
}
