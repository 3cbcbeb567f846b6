#include "grader/class/reports/publish.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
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
#include "grader/class/support/string_map.h"
#include "grader/class/support/zip_file.h"

typedef struct {
    const Gradebook *book;
    const char *folder;
    StringList written; // The files' names.
    Text *error;
} Publisher;

static bool write_report(Publisher *publisher, const char *name,
                         void (*write)(const Gradebook *, FILE *)) {
    AtomicFile file;
    if (!atomic_file_open(&file, publisher->folder, name, publisher->error))
        return false;
    write(publisher->book, file.stream);
    strings_add(&publisher->written, "%s", name);
    return atomic_file_commit(&file, publisher->error);
}

static bool write_page(Publisher *publisher, const Student *student) {
    char *file = feedback_file_name(student), *name = text_format("feedback/%s", file);
    char *path = text_format("%s/%s", publisher->folder, name),
         *page = feedback_page(publisher->book, student, NULL);
    bool written = file_write(path, page, strlen(page));
    if (!written)
        text_add(publisher->error, "cannot write %s: %s", path, strerror(errno));
    strings_add(&publisher->written, "%s", name);
    free(page);
    free(path);
    free(name);
    free(file);
    return written;
}

static bool write_pages(Publisher *publisher) {
    char *folder = text_format("%s/feedback", publisher->folder);
    folder_make(folder);
    free(folder);
    for (size_t i = 0; i < publisher->book->student_count; i++)
        if (!write_page(publisher, publisher->book->sorted[i]))
            return false;
    return true;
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
    bool good = atomic_file_open(&file, publisher->folder, name, publisher->error);
    if (good && write(publisher->book, assignment, file.stream)) {
        strings_add(&publisher->written, "%s", name);
        good = atomic_file_commit(&file, publisher->error);
    } else if (good) {
        atomic_file_discard(&file);
    }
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
    ZipFile zip;
    bool good = zip_file_open(&zip, publisher->folder, name, publisher->error);
    strings_add(&publisher->written, "%s", name);
    free(name);
    for (size_t i = 0; good && i < book->student_count; i++) {
        char *entry = name_in_zip(book->sorted[i], assignment->name);
        char *page = entry ? feedback_page(book, book->sorted[i], assignment) : NULL;
        if (page != NULL)
            zip_file_add(&zip, entry, page, strlen(page), 0644);
        free(page);
        free(entry);
    }
    return good && zip_file_close(&zip, publisher->error);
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

// A new roster renames pages, and a course file renames import files. The old ones are deleted, so
// that nobody uploads them by mistake.
static void remove_outdated(const ResultsStore *store, const StringList *written) {
    StringMap current = {0};
    for (size_t i = 0; i < written->count; i++)
        string_map_set(&current, written->items[i], 0);
    for (size_t i = 0; i < store->ledger.published.count; i++) {
        const char *name = store->ledger.published.items[i];
        char *path = text_format("%s/%s", store->folder, name);
        if (!string_map_has(&current, name) && strstr(name, "../") == NULL)
            unlink(path);
        free(path);
    }
    string_map_free(&current);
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
    Publisher publisher = {.book = book, .folder = store->folder, .error = error};
    if (!write_all(&publisher)) {
        strings_free(&publisher.written);
        return false;
    }
    remove_outdated(store, &publisher.written);
    strings_free(&store->ledger.published);
    store->ledger.published = publisher.written;
    return store_save(store, error);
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
