#include "grader/class/reports/feedback_zip.h"

#include <stdlib.h>
#include <string.h>

#include "grader/class/intake/identity.h"
#include "grader/class/intake/unpack.h"
#include "grader/class/reports/pages/feedback.h"
#include "grader/class/support/string_map.h"
#include "grader/class/support/zip_file.h"

static const char page_name[] = "feedback.html";

// Where a course system expects one student's feedback.
typedef struct {
    const char *prefix;      // NULL if the work did not come through Canvas or Moodle.
    const char *upload_name; // Canvas shows the feedback under this name. Otherwise NULL.
} Destination;

typedef struct {
    View view;
    ZipFile zip;
    StringMap is_added; // By prefix, because a Moodle group's members have the same one.
} FeedbackZip;

static Destination destination_of(const Student *student, const LedgerAssignment *assignment) {
    for (size_t i = 0; i < student->submitter_count; i++) {
        const AssignmentEntry *entry =
            submitter_find_entry(student->submitters[i], assignment->name);
        LayoutKind layout = student->submitters[i]->identity.layout;
        if (entry != NULL && layout == LAYOUT_CANVAS)
            return (Destination){entry->feedback_prefix, entry->upload_name};
        if (entry != NULL && layout == LAYOUT_MOODLE)
            return (Destination){entry->feedback_prefix, NULL};
    }
    return (Destination){0};
}

// True even if none of the files was for a chapter.
static bool has_sent(const Student *student, const LedgerAssignment *assignment) {
    for (size_t i = 0; i < student->submitter_count; i++)
        if (submitter_find_entry(student->submitters[i], assignment->name) != NULL)
            return true;
    return false;
}

static const char *team_of(View view, const Student *student) {
    return gradebook_assignment(view.book, student, view.assignment)->team;
}

// Whether each member's page would be `page`.
static bool suits_whole_team(Feedback feedback, const char *page) {
    const Gradebook *book = feedback.view.book;
    bool is_same = true;
    for (size_t i = 0; is_same && i < book->student_count; i++) {
        feedback.student = book->sorted[i];
        if (!view_is_in_team(feedback.view, feedback.student, feedback.team))
            continue;
        char *own = feedback_page(&feedback);
        is_same = strcmp(own, page) == 0;
        free(own);
    }
    return is_same;
}

// Both systems show a team's feedback to every member, so it must not hold what is said to one.
static char *page_for_upload(View view, const Student *student, DocumentFormat format) {
    Feedback feedback = {view, student, format, .team = team_of(view, student)};
    char *page = feedback_page(&feedback);
    if (feedback.team == NULL || suits_whole_team(feedback, page))
        return page;
    free(page);
    feedback.omits_adjustments = true;
    return feedback_page(&feedback);
}

// Adds an archive that holds the page, in the format that its name stands for.
static void add_in_archive(ZipFile *zip, const char *name, const char *page) {
    char *bytes = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&bytes, &length);
    if (memory == NULL) {
        zip->failed = true;
        return;
    }
    ZipFile inner = zip_file_start_like(memory, name);
    zip_file_add(&inner, page_name, page, strlen(page), 0644);
    zip->failed |= !zip_file_finish(&inner);
    fclose(memory);
    zip_file_add(zip, name, bytes, length, 0644);
    free(bytes);
}

// Canvas gives the feedback the name of the student's upload, so it must be a file of that kind:
// an archive for an archive, and plain text for a source file.
static void add_upload(FeedbackZip *output, const Student *student, Destination destination) {
    const char *shown_as = destination.upload_name != NULL ? destination.upload_name : page_name;
    bool is_archive = unpack_suffix_length(shown_as) > 0;
    bool is_html = is_archive || text_ends_with(shown_as, ".html");
    char *name = text_format("%s%s", destination.prefix, shown_as);
    char *page = page_for_upload(output->view, student, is_html ? DOCUMENT_HTML : DOCUMENT_TEXT);
    if (is_archive)
        add_in_archive(&output->zip, name, page);
    else
        zip_file_add(&output->zip, name, page, strlen(page), 0644);
    free(page);
    free(name);
}

static void add_own_page(FeedbackZip *output, const Student *student) {
    char *name = feedback_file_name(student);
    char *page = feedback_page(&(Feedback){.view = output->view, .student = student});
    zip_file_add(&output->zip, name, page, strlen(page), 0644);
    free(page);
    free(name);
}

static void add_student(FeedbackZip *output, const Student *student) {
    View view = output->view;
    GradeTotal total = gradebook_total(view.book, student, view.assignment);
    Destination destination = destination_of(student, view.assignment);
    if (total.is_held)
        return;
    if (destination.prefix == NULL) {
        if (has_sent(student, view.assignment) || total.is_submitted)
            add_own_page(output, student);
    } else if (!string_map_has(&output->is_added, destination.prefix)) {
        string_map_set(&output->is_added, destination.prefix, 0);
        add_upload(output, student, destination);
    }
}

bool feedback_zip_write(View view, FILE *file) {
    FeedbackZip output = {.view = view, .zip = zip_file_start(file)};
    for (size_t i = 0; i < view.book->student_count; i++)
        add_student(&output, view.book->sorted[i]);
    string_map_free(&output.is_added);
    return zip_file_finish(&output.zip);
}
