// A scratch folder in which a test runs the instructor's commands. It is the working directory.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "grader/class/schedule/job.h"
#include "grader/class/support/exercises.h"

// This workbook's. fixture_open sets it.
extern const ExerciseList *exercises;

// For a suite's .init and .fini.
void fixture_open(void);
void fixture_close(void);

// Writes a file, and the folders above it.
void put(const char *path, const char *text);
// A file's text. What these helpers return lasts until the test ends.
const char *get(const char *path);

// A file that the fake engine gives these points: output's 6 first, then speed's 4.
const char *answer(int points);

typedef struct {
    const char *path;
    const char *text;  // Or NULL, with one of these:
    const char *file;  // a file to take the bytes from,
    const char *link;  // where a symbolic link points,
    size_t zero_bytes; // or this many zeros.
} Entry;

// Writes a .zip or a .tar.gz. The list ends with an entry that has no path.
void pack(const char *archive, const Entry *entries);
#define PACK(archive, ...) pack(archive, (const Entry[]){__VA_ARGS__, {0}})
// The names in an archive, one a line.
const char *listing(const char *archive);
void unzip(const char *zip, const char *folder);

// A file's permissions, such as 0644.
int mode_of(const char *path);

// Replaces the engine where a test is about everything else. It reads "earns N" in the file,
// and adds a line to graded.log. While a file called "outage" exists, it grades nothing.
// While one called "stricter" exists, it gives at most 7 points.
bool fake_grade(const Job *job, const JobContext *context);
int graded_count(void);

// Run `grader class ARGUMENTS --out out` with the fake engine, or `grader ARGUMENTS` itself.
// Both return the exit code and leave what was printed in output.txt.
int class_with_fake_engine(const char *arguments);
int real_grader(const char *arguments);
int regrade_with_fake_engine(const char *arguments);
// The same with a copy of the program, which takes the folder `workbook` for its own workbook.
int real_grader_in(const char *workbook, const char *arguments);

// These three fail the test if what they read is missing.
json_t *load_json(const char *path);
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

// A student's part of out/results.json, and all the texts of their notes of one kind.
json_t *result_of(const char *student);
const char *notes_of(const char *student, const char *kind);

#define assert_has(text, part) cr_assert(strstr(text, part), "no \"%s\" in:\n%s", part, text)
#define assert_lacks(text, part) cr_assert(!strstr(text, part), "\"%s\" in:\n%s", part, text)
#define assert_file(path, text) cr_assert_str_eq(get(path), text, "%s is:\n%s", path, get(path))
#define assert_grader(arguments, code)                                                             \
    cr_assert_eq(real_grader(arguments), code, "%s", get("output.txt"))
#define assert_class(arguments, code)                                                              \
    cr_assert_eq(class_with_fake_engine(arguments), code, "%s", get("output.txt"))
