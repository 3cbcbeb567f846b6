// Dates by example, and seeded damage to everything that is parsed.
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/base/utf8.h"
#include "grader/class/intake/file_match.h"
#include "grader/class/intake/gradescope_metadata.h"
#include "grader/class/intake/intake.h"
#include "grader/class/intake/layout.h"
#include "grader/class/intake/submission.h"
#include "grader/class/intake/worksheet.h"
#include "grader/class/policy/roster.h"
#include "grader/class/support/csv.h"
#include "grader/class/support/escape.h"
#include "grader/course/course.h"
#include "grader/course/course_file.h"
#include "grader/course/date.h"
#include "tests/class/fixture.h"

TestSuite(readers, .init = fixture_open, .fini = fixture_close, .timeout = 120);

Test(readers, dates_as_people_and_systems_write_them) {
    static const char *const same[] = {"2026-03-01 23:59",
                                       "2026-03-01T16:59:00-07:00",
                                       "2026-03-01 23:59:00.000000000 Z",
                                       "1 March 2026 11:59 PM",
                                       "Sunday, 1 March 2026, 11:59 PM",
                                       "Mar 1, 2026 at 11:59pm",
                                       "2026-03-01-23-59-00",
                                       "2026/3/1 23:59 UTC"};
    static const char *const refused[] = {"01/03/2026",           "2026-02-30", "2026-03-01 25:00",
                                          "2026-03-01 23:59 PST", "soon",       ""};
    time_t when;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        cr_expect(date_read(same[i], &when) && when == 1772409540, "%s", same[i]);
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        cr_expect_not(date_read(refused[i], &when), "%s", refused[i]);
    static const char *const numeric[] = {"14/03/2026 23:59", "3/14/2026 11:59 PM",
                                          "14.03.2026 23:59"};
    for (size_t i = 0; i < COUNT_OF(numeric); i++)
        cr_expect(date_read(numeric[i], &when) && when == 1773532740, "%s", numeric[i]);
}

static char *damage(const char *sample, Random *random) {
    static const char bytes[] = "_/.\"',;=[]:-#*\\\n\r\t 019E\xC3\xFF";
    char *text = text_copy(sample);
    for (long edits = random_between(random, 1, 4); edits > 0 && *text != '\0'; edits--) {
        char *at = text + random_between(random, 0, strlen(text) - 1);
        if (random_between(random, 0, 2) == 0)
            memmove(at, at + 1, strlen(at));
        else
            *at = bytes[random_between(random, 0, sizeof bytes - 1)];
    }
    return text;
}

Test(readers, a_damaged_file_is_read_or_refused_with_a_reason) {
    Random random = {1};
    for (int i = 0; i < 400; i++) {
        Text errors[4] = {0};
        Course course;
        Roster roster = {0};
        put("f", damage("[late]\nmost = 5\ngrace = 1 h\n[assignment a]\nchapters = 1-4, "
                        "14\ndeadline = 2026-03-01\n[extensions a]\nx = 2 days\n",
                        &random));
        cr_assert_neq(course_file_read(exercises->root, "f", &course, &errors[0]),
                      errors[0].length > 0);
        course_free(&course);
        put("f", damage("name,id,email\n\"One, Student\",1,a@b\nStudent Two,2,c@d\n", &random));
        cr_assert_neq(roster_read(&roster, "f", "UTF-8", &errors[1]), errors[1].length > 0);
        roster_free(&roster);
        put("f", damage("Identifier,Name,Grade,Maximum grade,Open,Sent\nParticipant "
                        "1,a,,10,Yes,-\nParticipant 2,b,,10,Yes,-\n",
                        &random));
        cr_assert_neq(worksheet_read("f", "UTF-8", &(Worksheet){0}, &errors[2]),
                      errors[2].length > 0);
        char *yaml = damage("submission_1:\n  :submitters:\n  - :name: a\n  - {sid: [1]}\n  "
                            ":created_at: 2026-03-01\n",
                            &random);
        cr_assert_neq(
            gradescope_metadata_read(yaml, strlen(yaml), &(GradescopeMetadata){0}, &errors[3]),
            errors[3].length > 0);
        free(yaml);
    }
}

Test(readers, any_name_belongs_to_someone_or_to_nobody) {
    static const char *const samples[] = {
        "w/a_b_LATE_1001_52001_reduction (1).c", "w/A B_11_assignsubmission_file_/x.c",
        "Lab_u_attempt_2026-03-01-10-00-00_x.c", "submission_1/x.cu.txt", "a/reduction.c"};
    Random random = {2};
    for (size_t s = 0; s < COUNT_OF(samples); s++) {
        DownloadLayout layout;
        PACK("d.zip", {samples[s], .text = ""});
        cr_assert(layout_recognise(exercises, "d.zip", &layout, &(Text){0}));
        for (int i = 0; i < 1000; i++) {
            char *damaged = damage(samples[s], &random), *path = escape_line(damaged);
            FileOrigin origin;
            cr_assert_eq(utf8_valid_length(path, strlen(path)), strlen(path));
            if (layout_read(&layout, path, &origin))
                cr_assert(*origin.name && *origin.id && origin.rest >= origin.start &&
                              origin.rest <= path + strlen(path),
                          "%s", path);
            cr_assert_leq(path_owner_length(exercises, path), strlen(path));
            free(path);
            free(damaged);
        }
    }
}

static bool is_first_row(const CsvRow *row, const CsvRow *below) {
    (void)below;
    return row->number == 1;
}

Test(readers, a_written_cell_reads_back_and_is_never_a_formula) {
    Random random = {3};
    for (int i = 0; i < 300; i++) {
        char *damaged = damage("x=a,\"b\";c", &random), *clean = escape_line(damaged),
             *cell = text_format("%s.", clean + strspn(clean, " x"));
        StringList cells = {0};
        strings_split(&cells, "1 2 3 4 5 6");
        strings_add(&cells, "%s", cell);
        FILE *file = fopen("f", "w");
        csv_row_write(file, &cells);
        fclose(file);
        CsvTable table;
        cr_assert(csv_table_read("f", "UTF-8", is_first_row, "", &table, &(Text){0}));
        const char *read = csv_row_cell(&table.headings, 6);
        cr_assert_str_eq(read, strchr("=+-@", *cell) ? text_format("'%s", cell) : cell);
        csv_table_free(&table);
    }
}

// Overwrites a few bytes of the file, and sometimes cuts it short.
static void write_damaged_copy(const char *from, const char *to, Random *random) {
    size_t length;
    char *bytes = file_read(from, 1 << 20, &length);
    for (long edits = random_between(random, 1, 3); edits > 0; edits--)
        bytes[random_between(random, 0, (long)length - 1)] = (char)random_next(random);
    if (random_between(random, 0, 4) == 0)
        length = random_between(random, 0, (long)length);
    put(to, "");
    cr_assert(file_write(to, bytes, length));
    free(bytes);
}

Test(readers, a_damaged_archive_affects_only_the_student_who_sent_it) {
    static const char *const names[] = {"a.zip", "a.tar.gz", "a.7z"};
    Random random = {4};
    put("in/b/reduction.c", answer(9));
    cr_assert(folder_make("files"));
    PACK("inner.zip", {"reduction (1).c", .text = answer(5)});
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        PACK(names[n], {"work/inner.zip", .file = "inner.zip"}, {"reduction.c", .text = answer(6)},
             {"submission.json", .text = "{\"files\": [{\"sha256\": 1}, []]}"});
        const char *sent = text_format("in/%s", names[n]);
        for (int round = 0; round < 40; round++) {
            write_damaged_copy(names[n], sent, &random);
            Download download;
            Text error = {0};
            cr_assert(intake_class(exercises, "in", "files", true, &download, &error), "%s",
                      error.chars);
            cr_assert_eq(download.count, 2);
            cr_assert_not_null(submission_file(&download.submissions[1], "04-reduction"));
            download_free(&download);
        }
        remove(sent);
    }
}
