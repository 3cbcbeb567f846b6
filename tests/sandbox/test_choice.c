// Which level is chosen, and what the instructor is reported.
#include <criterion/criterion.h>
#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/sandbox/visible_paths.h"
#include "tests/sandbox/fixture.h"

static Text message;

static void set_up(void) {
    unsetenv("GRADER_SANDBOX");
    fixture_build(false);
}

TestSuite(choice, .init = set_up, .fini = fixture_close, .timeout = 60);

static bool opens(bool allow_none) {
    text_free(&message);
    return sandbox_open(&fixture.sandbox, fixture.root, allow_none, &message);
}

static void expect_said(const char *words) {
    cr_expect(strstr(text_chars(&message), words), "\"%s\" is not in: %s", words,
              text_chars(&message));
}

// As a container's own filter does.
static void take_away(int call) {
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    cr_assert(seccomp_rule_add(rules, SCMP_ACT_ERRNO(EPERM), call, 0) == 0);
    cr_assert(seccomp_load(rules) == 0);
    seccomp_release(rules);
}

Test(choice, without_namespaces_landlock_is_used_and_called_weaker) {
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, 1) < 1)
        cr_skip_test("this kernel has no Landlock");
    take_away(SCMP_SYS(mount));
    cr_assert(opens(false), "%s", text_chars(&message));
    cr_expect_str_eq(sandbox_name(&fixture.sandbox), "landlock");
    expect_said("\"bubblewrap\" does not work here");
    expect_said("weaker");
}

Test(choice, with_no_isolation_it_refuses_unless_told_not_to) {
    take_away(SCMP_SYS(mount));
    take_away(SCMP_SYS(landlock_create_ruleset));
    cr_expect_not(opens(false));
    expect_said("--no-sandbox");
    cr_assert(opens(true), "%s", text_chars(&message));
    cr_expect_str_eq(sandbox_name(&fixture.sandbox), "none");
    expect_said("without isolation");
    cr_expect_eq(fixture_try("read", fixture.secret), WORKED);
}

Test(choice, the_variable_alone_cannot_turn_isolation_off) {
    setenv("GRADER_SANDBOX", "none", 1);
    cr_expect_not(opens(false));
    setenv("GRADER_SANDBOX", "off", 1);
    cr_expect_not(opens(true));
    expect_said("got \"off\"");
}

Test(choice, visible_paths_that_would_show_the_solutions_are_refused) {
    setenv("LD_LIBRARY_PATH", fixture.root, 1);
    cr_expect_not(opens(true));
    expect_said("could read");
}

Test(choice, a_site_can_show_more) {
    char *tools = text_format("%s/tools", fixture.root), *tool = text_format("%s/tool", tools);
    cr_assert(folder_make(tools) && file_write(tool, "", 0));
    setenv("GRADER_SANDBOX_SHOW", tools, 1);
    cr_assert(opens(true), "%s", text_chars(&message));
    cr_expect_eq(fixture_try("read", tool), WORKED);
    cr_expect_not(sandbox_hides(&fixture.sandbox, tool, &message));
    free(tool);
    free(tools);
}

Test(choice, a_linked_folder_can_be_read_whether_or_not_its_target_is_shown) {
    cr_assert(chdir(fixture.root) == 0 && folder_make("tools-1/bin") &&
              file_write("tools-1/bin/tool", "", 0) && symlink("tools-1", "tools") == 0);
    char *tool = text_format("%s/tools/bin/tool", fixture.root);
    const char *shown[] = {"%1$s/tools", "%1$s/tools:%1$s/tools-1", "%1$s/tools-1:%1$s/tools/bin",
                           "%1$s/tools/bin:%1$s/tools:%1$s/tools-1"};
    cr_assert(opens(true), "%s", text_chars(&message));
    Isolation strongest = fixture.sandbox.isolation;
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        char *list = text_format(shown[i], fixture.root);
        setenv("GRADER_SANDBOX_SHOW", list, 1);
        sandbox_close(&fixture.sandbox);
        cr_assert(opens(true), "%s", text_chars(&message));
        cr_expect_eq(fixture.sandbox.isolation, strongest, "%s: %s", list, text_chars(&message));
        cr_expect_eq(fixture_try("read", tool), WORKED, "%s", list);
        free(list);
    }
    free(tool);
}

Test(choice, a_script_for_nvcc_shows_its_toolkit_and_not_its_neighbours) {
    const char *script = "#!/bin/sh\necho \"#$ _HERE_=$PWD/tool kit/bin\" >&2\n";
    cr_assert(chdir(fixture.folder) == 0 && folder_make("local/bin") && folder_make("local/lib") &&
              folder_make("tool kit/bin") && folder_make("tool kit/nvvm"));
    cr_assert(file_write("local/bin/nvcc", script, strlen(script)));
    cr_assert_eq(chmod("local/bin/nvcc", 0755), 0);
    char *nvcc = realpath("local/bin/nvcc", NULL);
    StringList visible = visible_paths_of_system(nvcc, NULL);
    cr_expect_not_null(visible_paths_containing(&visible, nvcc));
    cr_expect_not_null(visible_paths_containing(&visible, "tool kit/nvvm"));
    cr_expect_null(visible_paths_containing(&visible, "local/lib"));
    strings_free(&visible);
    free(nvcc);
}
