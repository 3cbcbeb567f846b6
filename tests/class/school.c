#include "tests/class/school.h"

#include <archive.h>
#include <archive_entry.h>
#include <criterion/criterion.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/command.h"
#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/class.h"
#include "grader/class/json.h"
#include "grader/class/syllabus.h"
#include "grader/class/unpack.h"

static char *scratch;

void school_open(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    setenv("TZ", "UTC", 1);
    scratch = folder_make_scratch();
    char *folder = text_format("%s/a class", scratch);
    cr_assert(folder_make(folder) && chdir(folder) == 0);
    free(folder);
}

void school_close(void) {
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

static bool list_item(const Item *item, void *names) {
    text_add(names, "%s\n", item->path);
    return true;
}

const char *listing(const char *archive) {
    Text names = {0}, error = {0};
    cr_assert(unpack_walk(archive, list_item, &names, &error), "%s", error.chars);
    return text_take(&names);
}

static json_t *criterion(const char *name, double points, double earned) {
    return json_pack("{ss ss sf sf ss}", "name", name, "outcome",
                     earned == points ? "pass" : "fail", "points", points, "earned", earned,
                     "summary", "by the stand-in");
}

bool stand_in(const Job *job, const JobSite *site) {
    (void)site;
    FILE *log = fopen("graded.log", "a");
    fprintf(log, "%s\n", job->chapter);
    fclose(log);
    if (file_exists("outage"))
        return job_save(job, job_failure(job, "machine", "the machine is out of order"));
    char *source = file_read(job->file, 1 << 20, NULL);
    const char *said = strstr(source, "earns ");
    double earned = said ? strtod(said + strlen("earns "), NULL) : 0,
           output = earned < 6 ? earned : 6;
    json_t *record = job_failure(job, "none", "");
    json_object_update_new(record,
                           json_pack("{s[oo] sf sf so}", "criteria", criterion("output", 6, output),
                                     criterion("speed", 4, earned - output), "earned", earned,
                                     "not_graded", 0.0, "report", value_text(source)));
    if (earned < 6)
        json_array_append_new(field_list(record, "findings"),
                              json_pack("{ss sb so}", "kind", "wrong-output", "is_fault", true,
                                        "text", value_text(source)));
    else
        json_object_set_new(record, "timing",
                            json_pack("{sf sf sb}", "ratio", 11 - earned, "plain_ratio", 5.0,
                                      "implausible", strstr(source, "implausible") != NULL));
    free(source);
    return job_save(job, record);
}

int graded_count(void) {
    int count = 0;
    for (const char *c = file_exists("graded.log") ? get("graded.log") : ""; *c != '\0'; c++)
        count += *c == '\n';
    return count;
}

static int run_command(StringList *words, bool is_real) {
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        int said = open("said.txt", O_WRONLY | O_CREAT | O_TRUNC, 0644);
        dup2(said, STDOUT_FILENO);
        dup2(said, STDERR_FILENO);
        int code = is_real ? execv(words->items[0], words->items)
                           : class_run((int)words->count, words->items, stand_in);
        fflush(NULL);
        _exit(code);
    }
    int status = 0;
    waitpid(pid, &status, 0);
    strings_free(words);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int class_with_stand_in(const char *arguments) {
    StringList words = {0};
    strings_split(&words, "class --out out");
    strings_split(&words, arguments);
    return run_command(&words, false);
}

int real_grader(const char *arguments) {
    StringList words = {0};
    strings_add(&words, "%s/build/bin/grader", syllabus_get()->root);
    strings_split(&words, arguments);
    return run_command(&words, true);
}

json_t *result_of(const char *student) {
    json_t *results = json_load_file("out/results.json", 0, NULL), *each;
    size_t i;
    json_array_foreach(json_object_get(results, "students"), i, each)
        if (strcmp(field_text(each, "student"), student) == 0)
            return each;
    cr_assert_fail("no %s in:\n%s", student, get("out/grades.csv"));
    return NULL;
}

const char *notes_of(const char *student, const char *kind) {
    Text texts = {0};
    json_t *notes = json_object_get(result_of(student), "notes"), *note;
    size_t i;
    json_array_foreach(notes, i, note)
        if (strcmp(field_text(note, "kind"), kind) == 0)
            text_add(&texts, "%s\n", field_text(note, "text"));
    return text_take(&texts);
}
