#include "grader/class/reports/publish.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grader/class/intake/identity.h"
#include "grader/class/ledger/ledger.h"
#include "grader/class/policy/flags.h"
#include "grader/class/policy/gradebook.h"
#include "grader/class/policy/gradebook_build.h"
#include "grader/class/reports/class_report.h"
#include "grader/class/reports/csv_reports.h"
#include "grader/class/reports/feedback.h"
#include "grader/class/reports/results_json.h"
#include "grader/class/support/atomic_file.h"
#include "grader/class/support/escape.h"
#include "grader/class/support/notes.h"
#include "grader/class/support/output_folder.h"
#include "grader/class/support/zip_file.h"

typedef struct {
    const Gradebook *book;
    OutputFolder output;
} Publisher;

static bool write_report(Publisher *publisher, const char *name,
                         void (*write)(const Gradebook *, FILE *)) {
    AtomicFile file;
    if (!output_folder_start_file(&publisher->output, name, &file))
        return false;
    write(publisher->book, file.stream);
    return output_folder_commit(&publisher->output, name, &file);
}

static bool write_pages(Publisher *publisher) {
    bool good = true;
    for (size_t i = 0; good && i < publisher->book->student_count; i++) {
        const Student *student = publisher->book->sorted[i];
        char *file = feedback_file_name(student), *name = text_format("feedback/%s", file);
        char *page = feedback_page(publisher->book, student, NULL);
        good = output_folder_write(&publisher->output, name, page);
        free(page);
        free(name);
        free(file);
    }
    return good;
}

// canvas.csv, or canvas-lab-1.csv where assignments have names.
static char *name_for(const char *start, const char *assignment, const char *extension) {
    char *escaped = escape_file_name(assignment);
    bool is_named = strcmp(assignment, UNNAMED_ASSIGNMENT) != 0;
    char *name =
        text_format("%s%s%s.%s", start, is_named ? "-" : "", is_named ? escaped : "", extension);
    free(escaped);
    return name;
}

static bool write_import(Publisher *publisher, const char *system,
                         const LedgerAssignment *assignment,
                         bool (*write)(const Gradebook *, const LedgerAssignment *, FILE *)) {
    char *name = name_for(system, assignment->name, "csv");
    AtomicFile file;
    bool good = output_folder_start_file(&publisher->output, name, &file);
    if (good && write(publisher->book, assignment, file.stream))
        good = output_folder_commit(&publisher->output, name, &file);
    else if (good)
        atomic_file_discard(&file);
    free(name);
    return good;
}

// Canvas and Moodle need the names from their own downloads. NULL if the student sent nothing.
static char *name_in_zip(const Student *student, const char *assignment) {
    bool has_submitted = false;
    for (size_t i = 0; i < student->submitter_count; i++) {
        const AssignmentEntry *entry = submitter_find_entry(student->submitters[i], assignment);
        LayoutKind layout = student->submitters[i]->identity.layout;
        if (entry != NULL && (layout == LAYOUT_CANVAS || layout == LAYOUT_MOODLE))
            return text_format("%sfeedback.html", entry->feedback_prefix);
        has_submitted |= entry != NULL;
    }
    return has_submitted ? feedback_file_name(student) : NULL;
}

static bool write_zip(Publisher *publisher, const LedgerAssignment *assignment) {
    const Gradebook *book = publisher->book;
    char *name = name_for("feedback", assignment->name, "zip");
    AtomicFile file;
    bool good = output_folder_start_file(&publisher->output, name, &file);
    if (good) {
        ZipFile zip = zip_file_start(file.stream);
        for (size_t i = 0; i < book->student_count; i++) {
            char *entry = name_in_zip(book->sorted[i], assignment->name);
            char *page = entry ? feedback_page(book, book->sorted[i], assignment) : NULL;
            if (page != NULL)
                zip_file_add(&zip, entry, page, strlen(page), 0644);
            free(page);
            free(entry);
        }
        zip_file_finish(&zip); // A failure to write shows in the stream too.
        good = output_folder_commit(&publisher->output, name, &file);
    }
    free(name);
    return good;
}

static bool write_all(Publisher *publisher) {
    bool good = write_report(publisher, "grades.csv", grades_csv_write) &&
                write_report(publisher, "assignments.csv", assignments_csv_write) &&
                write_report(publisher, "results.json", results_json_write) &&
                write_report(publisher, "report.html", class_report_write) &&
                write_pages(publisher);
    const Ledger *ledger = &publisher->book->store->ledger;
    for (size_t i = 0; good && i < ledger->assignment_count; i++)
        good = write_import(publisher, "canvas", &ledger->assignments[i], canvas_csv_write) &&
               write_import(publisher, "moodle", &ledger->assignments[i], moodle_csv_write) &&
               write_zip(publisher, &ledger->assignments[i]);
    return good;
}

static void print_backups(const OutputFolder *output) {
    size_t count = output->backed_up.count;
    if (count == 0)
        return;
    printf("%s", output->backed_up.items[0]);
    if (count > 1)
        printf(" and %zu more", count - 1);
    printf(" had been edited, or did not come from this version of the grader.\nKept in: %s\n",
           output->backup_folder);
}

static void print_example(const Gradebook *book, NoteKind kind) {
    for (size_t i = 0; i < book->student_count; i++) {
        const Student *student = book->sorted[i];
        for (size_t n = 0; n < student->notes.count; n++) {
            const Note *note = &student->notes.items[n];
            if (note->kind == kind) {
                printf("        such as %s: %.*s\n", student->person->label,
                       (int)strcspn(note->text, "\n"), note->text);
                return;
            }
        }
    }
}

static void print_summary(const Gradebook *book) {
    printf("%zu student%s, %zu chapter%s.\n", book->student_count,
           book->student_count == 1 ? "" : "s", book->chapter_count,
           book->chapter_count == 1 ? "" : "s");
    bool any = false;
    for (NoteKind kind = 0; kind < NOTE_KINDS; kind++) {
        size_t count = flags_count(book, kind);
        if (count == 0 || flag_descriptions[kind].title == NULL)
            continue;
        printf("%s%6zu  %s\n", any ? "" : "Needs a person:\n", count,
               flag_descriptions[kind].title);
        if (kind == NOTE_NOT_GRADED || kind == NOTE_REFUSED)
            print_example(book, kind);
        any = true;
    }
    printf("Grades: %s/grades.csv\nReport: %s/report.html\n", book->store->folder,
           book->store->folder);
}

static bool write_and_save(ResultsStore *store, const Gradebook *book, Text *error) {
    Publisher publisher = {.book = book};
    OutputFolder *output = &publisher.output;
    bool good = output_folder_open(output, store->folder, book->course->shares_reports, error) &&
                write_all(&publisher) && output_folder_finish(output);
    print_backups(output);
    output_folder_free(output);
    return good && store_save(store, error);
}

PublishResult publish(ResultsStore *store, const Course *course, Text *error) {
    Gradebook book;
    PublishResult result = PUBLISH_FAILED;
    if (gradebook_build(&book, store, course, error)) {
        flags_raise(&book);
        if (write_and_save(store, &book, error)) {
            print_summary(&book);
            result = flags_count(&book, NOTE_NOT_GRADED) > 0 ? PUBLISHED_SOME_NOT_GRADED
                                                             : PUBLISHED_ALL_GRADED;
        }
    }
    gradebook_free(&book);
    return result;
}
