#include "tests/class/fixture.h"

#include <archive.h>
#include <archive_entry.h>
#include <criterion/criterion.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/commands/commands.h"
#include "grader/class/intake/unpack.h"
#include "grader/class/ledger/record.h"
#include "grader/class/support/escape.h"
#include "grader/engine/core/catalogue.h"
#include "grader/engine/score/verdict.h"

// A sanitized suite runs the sanitized grader.
#ifdef __SANITIZE_ADDRESS__
#define GRADER_PROGRAM "build/sanitized/grader"
#else
#define GRADER_PROGRAM "build/bin/grader"
#endif

const ExerciseList *exercises;
static char *scratch;

void fixture_open(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("TZ", "UTC", 1);
    static ExerciseList loaded;
    loaded = exercises_load(catalogue_own_root());
    exercises = &loaded;
    scratch = folder_make_scratch();
    char *folder = text_format("%s/a class", scratch);
    cr_assert(folder_make(folder) && chdir(folder) == 0);
    free(folder);
}

void fixture_close(void) {
    folder_remove(scratch);
}

void put(const char *path, const char *text) {
    char *folder = text_format("./%.*s", (int)(file_name(path) - path), path);
    cr_assert(folder_make(folder) && file_write(path, text, strlen(text)));
    free(folder);
}

const char *get(const char *path) {
    char *text = file_read(path, 1 << 28, NULL);
    cr_assert_not_null(text, "there is no %s", path);
    return text;
}

const char *answer(int points) {
    return text_format("// earns %d\n", points);
}

static void add_entry(struct archive *archive, const Entry *given) {
    size_t length = given->text ? strlen(given->text) : given->zero_bytes;
    char *bytes = given->file   ? file_read(given->file, 1 << 28, &length)
                  : given->text ? text_copy(given->text)
                                : memory_new(length, 1);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, given->path);
    archive_entry_set_mode(entry, (given->link                        ? AE_IFLNK
                                   : text_ends_with(given->path, "/") ? AE_IFDIR
                                                                      : AE_IFREG) |
                                      0644);
    archive_entry_set_symlink(entry, given->link);
    archive_entry_set_size(entry, length);
    cr_assert_geq(archive_write_header(archive, entry), ARCHIVE_WARN);
    archive_write_data(archive, bytes, length);
    archive_entry_free(entry);
    free(bytes);
}

void pack(const char *path, const Entry *entries) {
    put(path, "");
    struct archive *archive = archive_write_new();
    archive_write_set_format_filter_by_ext(archive, path);
    archive_write_set_options(archive, "compression-level=1");
    cr_assert_eq(archive_write_open_filename(archive, path), ARCHIVE_OK);
    for (; entries->path != NULL; entries++)
        add_entry(archive, entries);
    archive_write_free(archive);
}

static bool list_item(const UnpackItem *item, void *names) {
    text_add(names, "%s\n", item->path);
    return true;
}

const char *listing(const char *archive) {
    Text names = {0}, error = {0};
    cr_assert(unpack_walk(archive, list_item, &names, &error), "%s", error.chars);
    return text_take(&names);
}

static bool unpack_item(const UnpackItem *item, void *folder) {
    size_t length;
    Text error = {0};
    char *bytes = unpack_read(item, 1 << 26, &length, &error);
    char *path = text_format("%s/%s", (const char *)folder, item->path);
    put(path, "");
    cr_assert(bytes != NULL && file_write(path, bytes, length));
    free(path);
    free(bytes);
    return true;
}

void unzip(const char *zip, const char *folder) {
    Text error = {0};
    cr_assert(unpack_walk(zip, unpack_item, (void *)folder, &error), "%s", text_chars(&error));
}

int mode_of(const char *path) {
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "there is no %s", path);
    return (int)(status.st_mode & ACCESSPERMS);
}

static CriterionResult fake_result(double points, double earned) {
    return (CriterionResult){.outcome = earned == points ? OUTCOME_PASS : OUTCOME_FAIL,
                             .points = points,
                             .earned = earned,
                             .summary = "by the fake engine"};
}

static VerdictRecord fake_record(const Job *job, char *source) {
    const char *number = strstr(source, "earns ");
    double earned = number != NULL ? strtod(number + strlen("earns "), NULL) : 0;
    if (file_exists("stricter"))
        earned = fmin(earned, 7);
    Verdict verdict = {.chapter = (char *)job->chapter, .file = "answer.c", .device = "no device"};
    verdict.criteria[CRITERION_OUTPUT] = fake_result(6, fmin(earned, 6));
    verdict.criteria[CRITERION_SPEED] = fake_result(4, fmax(earned - 6, 0));
    VerdictFinding finding = {
        .severity = SEVERITY_FAULT, .kind = "wrong-output", .summary = source, .advice = ""};
    verdict.findings = &finding;
    verdict.finding_count = earned < 6;
    if (earned >= 6)
        verdict.timing = (Timing){.known = true,
                                  .ratio = 11 - earned,
                                  .plain_ratio = 5,
                                  .implausible = strstr(source, "implausible") != NULL};
    VerdictRecord record = job_new_record(job);
    record_set_verdict(&record, &verdict);
    free(record.report_body);
    record.report_body = escape_text(text_format("%s\n", source));
    return record;
}

bool fake_grade(const Job *job, const JobContext *context) {
    (void)context;
    FILE *log = fopen("graded.log", "a");
    fprintf(log, "%s\n", job->chapter);
    fclose(log);
    if (file_exists("outage"))
        return job_save(job, job_failure(job, CAUSE_MACHINE, "the machine is out of order"));
    return job_save(job, fake_record(job, file_read(job->file, SOURCE_LIMIT_BYTES, NULL)));
}

int graded_count(void) {
    int count = 0;
    for (const char *c = file_exists("graded.log") ? get("graded.log") : ""; *c != '\0'; c++)
        count += *c == '\n';
    return count;
}

static int run_with_fake_engine(const StringList *words) {
    bool is_regrade = strcmp(words->items[0], "regrade") == 0;
    return (is_regrade ? command_regrade_using : command_class_using)(
        fake_grade, exercises, (int)words->count, words->items);
}

static int run_command(StringList *words, bool is_real) {
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        int output = open("output.txt", O_WRONLY | O_CREAT | O_TRUNC, 0644);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        int code = is_real ? execv(words->items[0], words->items) : run_with_fake_engine(words);
        fflush(NULL);
        _exit(code);
    }
    int status = 0;
    waitpid(pid, &status, 0);
    strings_free(words);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int class_with_fake_engine(const char *arguments) {
    StringList words = {0};
    strings_split(&words, "class --out out");
    strings_split(&words, arguments);
    return run_command(&words, false);
}

int regrade_with_fake_engine(const char *arguments) {
    StringList words = {0};
    strings_split(&words, "regrade --out out");
    strings_split(&words, arguments);
    return run_command(&words, false);
}

static int run_program(const char *root, const char *arguments) {
    StringList words = {0};
    strings_add(&words, "%s/" GRADER_PROGRAM, root);
    strings_split(&words, arguments);
    return run_command(&words, true);
}

int real_grader(const char *arguments) {
    return run_program(exercises->root, arguments);
}

int real_grader_in(const char *workbook, const char *arguments) {
    char *copy = text_format("%s/" GRADER_PROGRAM, workbook);
    if (!file_exists(copy)) {
        put(copy, "");
        cr_assert(file_copy(text_format("%s/" GRADER_PROGRAM, exercises->root), copy) &&
                  chmod(copy, 0755) == 0);
    }
    free(copy);
    return run_program(workbook, arguments);
}

json_t *load_json(const char *path) {
    json_t *document = json_loads(get(path), 0, NULL);
    cr_assert_not_null(document, "%s is not JSON", path);
    return document;
}

const char *text_at(const json_t *object, const char *key) {
    cr_assert(json_is_string(json_object_get(object, key)), "there is no text \"%s\"", key);
    return json_string_value(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key) {
    cr_assert(json_is_number(json_object_get(object, key)), "there is no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

json_t *result_of(const char *student) {
    json_t *results = json_load_file("out/results.json", 0, NULL), *each;
    size_t i;
    json_array_foreach(json_object_get(results, "students"), i, each)
        if (strcmp(text_at(each, "student"), student) == 0)
            return each;
    cr_assert_fail("no %s in:\n%s", student, get("out/grades.csv"));
    return NULL;
}

const char *notes_of(const char *student, const char *kind) {
    Text texts = {0};
    json_t *notes = json_object_get(result_of(student), "notes"), *note;
    size_t i;
    json_array_foreach(notes, i, note)
        if (strcmp(text_at(note, "kind"), kind) == 0)
            text_add(&texts, "%s\n", text_at(note, "text"));
    return text_take(&texts);
}
