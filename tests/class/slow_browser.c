// The report, in a real browser.
#include <criterion/criterion.h>

#include "common/base/command.h"
#include "tests/class/fixture.h"

TestSuite(browser, .init = fixture_open, .fini = fixture_close, .timeout = 300);

Test(browser, the_report_sorts_filters_plots_and_runs_nothing_of_a_students) {
    put("in/s1/reduction.c", answer(9));
    put("in/s2/reduction.c", "// earns 10, implausible");
    put("in/s10/reduction.c",
        "// earns 2 <img src=none.png><script>document.body.remove()</script>");
    put("in/z<i>/reduction.c", answer(3));
    assert_class("in", 0);
    put("page.html", text_format("%s<script>%s</script>", get("out/report.html"),
                                 get(text_format("%s/tests/class/browse.js", exercises->root))));
    StringList command = {0};
    strings_split(&command,
                  "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
                  "--user-data-dir=profile --window-size=500,800 --dump-dom page.html");
    strings_add(&command, "--host-resolver-rules=MAP * ~NOTFOUND");
    Text page = {0};
    if (command_run(&command, &page) == 127)
        cr_skip_test("Chromium is not installed; `make setup-all` installs it");
    assert_has(
        text_chars(&page),
        "\nat first: s1 s10 s2 z&lt;i\nrising: s10 z&lt;i s1 s2\nfalling: s2 s1 z&lt;i s10\n"
        "filtered: s1 s10\ndots: 2\ncommonest: 2\nflag: Faster than the hardware allows (1)\n"
        "students' markup: 0\nfetched: 0\ntoo wide: false\n");
}
