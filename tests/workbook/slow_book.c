// The book's machinery, on a page of the test's own.
#include <stdlib.h>

#include "tests/support/shell.h"

static void open_copy(void) {
    shell_open();
    shell_run(0, "\"$TREE/build/bin/workbook\" init .");
    shell_write("sample.c",
                "static int left_out;\n\n// Its comment.\nint shown(void) {\n    return 1;\n}\n");
}

static void need_sphinx(void) {
    if (system("command -v sphinx-build >/dev/null") != 0)
        cr_skip_test("there is no Sphinx: run make setup");
}

TestSuite(book, .init = open_copy, .fini = shell_close, .timeout = 600);

Test(book, a_page_gets_its_task_and_listings_but_never_the_learners_answer) {
    need_sphinx();
    shell_write(
        "book/sample.md",
        "# Sample\n\n## Task\n\n[Task](../chapters/04-reduction/README.md)\n\n"
        "[One function](../sample.c#shown)\n\n[Yours](../chapters/04-reduction/reduction.c)\n");
    shell_run(0, "echo '// my answer' > chapters/04-reduction/reduction.c; make page NAME=sample "
                 "&& cat build/book/page/sample.html");
    shell_expect("<h3>Scoring");
    shell_expect("Its comment.");
    shell_expect("TODO");
    shell_expect_no("left_out");
    shell_expect_no("my answer");
}

Test(book, a_broken_link_or_listing_fails_the_build) {
    need_sphinx();
    shell_write("book/sample.md",
                "# Sample\n\nSee [this](nowhere.md).\n\n[Gone](../sample.c#renamed)\n");
    shell_run(2, "make page NAME=sample");
    shell_expect("nowhere.md leads nowhere");
    shell_expect("no function or struct called renamed");
}

Test(book, a_plot_older_than_its_data_fails_the_build) {
    shell_run(2, "echo 32,24.43,7.80 >> book/data/style-amdahl.csv; make book");
    shell_expect("style-amdahl.svg is out of date");
}
