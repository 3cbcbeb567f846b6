// The feedback page, the exported sources, and the files that go back to Canvas and Moodle.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/random.h"
#include "grader/class/reports/pages/listing.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(feedback, .init = fixture_open, .fini = fixture_close, .timeout = 120);

static const char *listed(DocumentFormat format, const char *bytes, const VerdictRecord *record) {
    Document document = {.format = format};
    listing_add(&document, &(Listing){.id = "f", .source = listing_text(bytes), .record = record});
    return text_take(&document.text);
}

Test(feedback, a_finding_stands_below_its_line) {
    RecordFinding findings[] = {{.line = 2, .is_fault = true, .text = "a race on <sum>"},
                                {.line = 0, .text = "about no line"},
                                {.line = 3, .text = "slow"}};
    VerdictRecord record = {.findings = findings, .finding_count = 3};
    const char *source = "\xEF\xBB\xBFone\r\ntwo \xE9\rthree\n\n<five>";
    cr_assert_str_eq(listed(DOCUMENT_TEXT, source, &record),
                     "   1 | one\n   2 | two \\xE9\n     ^ fault: a race on <sum>\n"
                     "   3 | three\n     ^ note: slow\n   4 | \n   5 | <five>\n\n");
    const char *html = listed(DOCUMENT_HTML, source, &record);
    assert_has(html, "two \\xE9</code></div>\n<p class=fault><b>fault:</b> a race on &#60;sum");
    assert_lacks(html, "<five>");
}

Test(feedback, any_bytes_give_one_numbered_row_for_each_line) {
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    Random random = {7};
    for (int trial = 0; trial < 200; trial++) {
        Text source = {0};
        int lines = (int)random_between(&random, 1, 20);
        for (int i = 0; i < lines; i++)
            text_add(&source, "%c%c%s", (int)random_between(&random, 14, 255),
                     (int)random_between(&random, 14, 255), endings[random_between(&random, 0, 2)]);
        const char *html = listed(DOCUMENT_HTML, source.chars, NULL);
        assert_has(html, text_format("id=\"f-%d\"", lines));
        assert_lacks(html, text_format("id=\"f-%d\"", lines + 1));
    }
}

Test(feedback, a_very_long_file_is_cut_and_says_so) {
    char source[LISTING_MOST_LINES + 2] = "";
    memset(source, '\n', LISTING_MOST_LINES);
    assert_lacks(listed(DOCUMENT_TEXT, source, NULL), "Only the first");
    source[LISTING_MOST_LINES] = 'x';
    assert_has(listed(DOCUMENT_TEXT, source, NULL), "Only the first 5000 lines are shown");
}

Test(feedback, the_sources_are_exported_as_they_were_sent) {
    put("in/student-01/Reduction (1).c", "// earns 7 \xE9\r\nint last_line;");
    assert_class("in", 0);
    assert_file("out/sources/student-01/reduction.c", get("in/student-01/Reduction (1).c"));
    cr_expect_eq(mode_of("out/sources"), 0700);
    assert_has(get("out/feedback/student-01.html"), "<span>2</span><code>int last_line;</code>");
    put("roster.csv", "login,name\nfirst,student-01\n");
    put("course.ini", "[course]\nroster = roster.csv\n");
    assert_class("--course course.ini", 0);
    assert_shell("ls out/sources");
    assert_file("output.txt", "first\n");
}

Test(feedback, an_assignments_page_has_nothing_of_another) {
    put("course.ini", "[assignment lab-1]\nchapters = 1\n[assignment lab-2]\nchapters = 4\n");
    put("first/a/hello_openmp.c", answer(5));
    put("first/a/backup/hello_openmp.c", answer(4));
    put("first/a/notes.txt", "To do");
    put("second/a/reduction.c", answer(6));
    assert_class("first --course course.ini", 0);
    assert_class("second", 0);
    unzip("out/feedback-lab-1.zip", "lab-1");
    unzip("out/feedback-lab-2.zip", "lab-2");
    assert_has(get("lab-1/a.html"), "backup/hello_openmp.c");
    assert_lacks(get("lab-2/a.html"), "01-hello-openmp");
    assert_has(get("lab-1/a.html"), "notes.txt");
    assert_lacks(get("lab-2/a.html"), "notes.txt");
    assert_lacks(get("out/report-lab-2.html"), "notes.txt");
}

Test(feedback, moodle_gets_the_column_that_it_requires) {
    put("in/Student One_11_assignsubmission_file/reduction.c", answer(7));
    assert_class("in", 0);
    assert_file("out/moodle.csv", "Identifier,Full name,Grade,Maximum grade,Last modified (grade)\n"
                                  "Participant 11,Student One,7,10,-\n");
    put("sheet.csv", "Identifier,Full name,Grade,Maximum grade\nParticipant 11,Student One,,20\n");
    assert_class("in --worksheet sheet.csv", 0);
    assert_file("out/moodle.csv", "Identifier,Full name,Grade,Maximum grade,Last modified (grade)\n"
                                  "Participant 11,Student One,14.00,20,-\n");
}

Test(feedback, the_instructors_comment_is_unchanged_and_a_students_text_is_no_formula) {
    static const char *const headings[] = {
        "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Last modified (submission),"
        "Online text,Last modified (grade),Feedback comments\n",
        "ID,Name,Bewertung,Bestwertung,Änderbar,Zuletzt geändert (Abgabe),Texteingabe,"
        "Zuletzt geändert (Bewertung),Feedback als Kommentar\n"};
    put("in/Student One_11_assignsubmission_file/reduction.c", answer(7));
    for (int i = 0; i < 2; i++) {
        put("sheet.csv", text_format("%sParticipant 11,Student One,,10,Yes,-,=1+1,-,"
                                     "\"- see me\r\n- \"\"soon\"\"\"\r\n",
                                     headings[i]));
        assert_class("in --worksheet sheet.csv", 0);
        assert_file("out/moodle.csv", text_format("%sParticipant 11,Student One,7.00,10,Yes,-,"
                                                  "'=1+1,-,\"- see me\n- \"\"soon\"\"\"\n",
                                                  headings[i]));
    }
}
