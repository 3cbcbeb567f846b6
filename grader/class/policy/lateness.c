#include "grader/class/policy/lateness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission.h"
#include "grader/class/support/notes.h"
#include "grader/course/course.h"
#include "grader/engine/grade.h"

enum { SECONDS_A_DAY = 86400 };

// The student that each extension is for, or NULL.
static const Student **find_owners(Gradebook *book) {
    const Student **owners = memory_new(book->course->extension_count, sizeof(void *));
    for (size_t i = 0; i < book->course->extension_count; i++) {
        Text problem = {0};
        owners[i] = gradebook_find(book, book->course->extensions[i].student, &problem);
        if (owners[i] == NULL)
            notes_add(&book->notes, NOTE_LATE, "an extension was given to nobody: %s",
                      problem.chars);
        text_free(&problem);
    }
    return owners;
}

// The most generous of a student's extensions applies.
static time_t deadline_for(const Course *course, const Student **owners, const Student *student,
                           const Assignment *assignment) {
    time_t deadline = assignment->deadline;
    for (size_t i = 0; i < course->extension_count; i++) {
        const Extension *extension = &course->extensions[i];
        if (owners[i] != student ||
            (extension->assignment && strcasecmp(extension->assignment, assignment->name) != 0))
            continue;
        time_t extended =
            extension->until ? extension->until : assignment->deadline + extension->seconds;
        deadline = extended > deadline ? extended : deadline;
    }
    return deadline;
}

// Each day that has begun counts, once the grace period is over.
static int days_after(const Course *course, time_t deadline, time_t submitted_at) {
    // Deadlines are given to the minute, so 23:59 lasts until midnight.
    time_t over = submitted_at - (deadline - deadline % 60 + 59);
    return over <= course->grace_seconds ? 0 : (int)((over + SECONDS_A_DAY - 1) / SECONDS_A_DAY);
}

// Canvas says that a file is late but not by how much, so the smallest possible delay is assumed.
static void count_canvas_days(const Course *course, Student *student, Grade *grade,
                              const char *chapter, bool is_extended) {
    grade->days_late = is_extended || course->grace_seconds > 0 ? 0 : 1;
    notes_add(&student->notes, NOTE_LATE,
              "%s: Canvas marks it late but does not say when it came; counted as %s. "
              "Give the days in overrides.csv",
              chapter, grade->days_late ? "one day" : "within the grace or the extension");
}

// False if nothing says whether the file was on time.
static bool count_days(const Gradebook *book, const Student **owners, Student *student,
                       size_t chapter) {
    Grade *grade = &student->grades[chapter];
    const char *name = book->chapters[chapter]->name;
    const Assignment *assignment = course_assignment_of(book->course, name);
    if (grade->work == NULL || grade->days_overridden || grade->points_overridden)
        return true;
    bool has_deadline = assignment != NULL && assignment->deadline != 0;
    time_t deadline = has_deadline ? deadline_for(book->course, owners, student, assignment) : 0;
    const SubmittedFile *file = &grade->counted->file;
    bool is_penalised = book->course->late_percent_a_day > 0;
    if (has_deadline && file->submitted_at != 0)
        grade->days_late = days_after(book->course, deadline, file->submitted_at);
    else if (file->is_marked_late && is_penalised)
        count_canvas_days(book->course, student, grade, name,
                          has_deadline && deadline > assignment->deadline);
    else if (has_deadline && is_penalised && file->unreadable_time != NULL)
        notes_add(
            &student->notes, NOTE_LATE,
            "%s: the worksheet's time, \"%s\", cannot be read one way only; counted as on time. "
            "Download the worksheet in English, and do not let a spreadsheet rewrite its dates",
            name, file->unreadable_time);
    else
        return !has_deadline || !is_penalised || grade->submitter->identity.layout == LAYOUT_CANVAS;
    return true;
}

static void apply_penalty(const Course *course, Grade *grade) {
    if (grade->points_overridden)
        return;
    grade->late_percent =
        fmin(grade->days_late * course->late_percent_a_day, course->late_percent_most);
    grade->points = score_round(grade->earned * (100 - grade->late_percent) / 100);
}

void lateness_apply(Gradebook *book) {
    const Student **owners = find_owners(book);
    size_t undated = 0;
    for (size_t i = 0; i < book->student_count; i++) {
        for (size_t c = 0; c < book->chapter_count; c++) {
            undated += !count_days(book, owners, &book->students[i], c);
            apply_penalty(book->course, &book->students[i].grades[c]);
        }
    }
    if (undated > 0)
        notes_add(
            &book->notes, NOTE_LATE,
            "%zu files came with no time of submission and count as on time. Moodle's worksheet "
            "gives the times; otherwise give the days late in overrides.csv",
            undated);
    free(owners);
}
