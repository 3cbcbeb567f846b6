// Updating a real git clone, with make update and with git's own commands.
#include <stdlib.h>

#include "tests/setup/sources.h"

#define ANSWER "chapters/01-sum/sum.c"
#define IN_CLONE "cd clone && "

// The test folder is the published repository. The learner has edited the answer in clone/, and the
// update changes the same line of the skeleton.
static void open_clone(void) {
    if (system("command -v git >/dev/null") != 0) {
        shell_open();
        cr_skip_test("there is no git: run make setup");
    }
    sources_open();
    shell_write("home/.gitconfig", "[user]\nname = student-01\nemail = student-01@example.org\n");
    shell_run(0, "mkdir -p chapters/01-sum && seq 20 > " ANSWER " && seq 20 > notes.txt && "
                 "echo 'include ../../common/chapter.mk' > chapters/01-sum/Makefile && "
                 "git init -q && git add Makefile .git?* common chapters notes.txt && "
                 "git commit -qm first && git clone -q . clone && "
                 "sed -i '5s/.*/new skeleton/' " ANSWER " notes.txt && git commit -qam second && "
                 "sed -i '5s/.*/my answer/' clone/" ANSWER " && cp clone/" ANSWER " mine.c");
}

TestSuite(update, .init = open_clone, .fini = shell_close, .timeout = 120);

static void expect_updated_with_answer_kept(void) {
    shell_run(0, IN_CLONE "cmp ../mine.c " ANSWER " && grep -q 'new skeleton' notes.txt && "
                          "[ -z \"$(git ls-files --unmerged)\" ]");
}

// Any learner's command restores the answer before it builds. This one stops at the build.
static void run_a_learners_command(void) {
    sources_add_tool("gcc", "exit 1");
    shell_run(2, IN_CLONE "make progress");
}

Test(update, keeps_an_answer_whose_skeleton_changed) {
    shell_run(0, "cd clone/chapters/01-sum && make update");
    shell_expect(ANSWER " is your version");
    expect_updated_with_answer_kept();
    shell_run(0, IN_CLONE "cmp ../mine.c .workbook/backups/update-*/" ANSWER " && make update");
    shell_expect("up to date");
}

Test(update, gives_an_untouched_chapter_its_new_skeleton) {
    shell_run(0, IN_CLONE "git checkout -q . && make update && cmp ../" ANSWER " " ANSWER);
}

Test(update, keeps_a_staged_answer) {
    shell_run(0, IN_CLONE "git add " ANSWER " && make update");
    expect_updated_with_answer_kept();
}

Test(update, keeps_a_committed_answer_and_the_edits_made_since) {
    shell_run(0, IN_CLONE "git commit -qam mine && echo more | tee -a ../mine.c >> " ANSWER
                          " && make update");
    expect_updated_with_answer_kept();
}

Test(update, keeps_the_answer_of_a_chapter_that_was_removed) {
    shell_run(0, "git rm -q " ANSWER " && git commit -qm third && " IN_CLONE "make update");
    expect_updated_with_answer_kept();
}

Test(update, follows_a_chapter_that_was_renamed) {
    shell_run(0, "git mv chapters/01-sum chapters/02-sum && git commit -qm third && " IN_CLONE
                 "make update && cmp ../mine.c chapters/02-sum/sum.c");
}

Test(update, refuses_to_touch_another_edited_file) {
    shell_run(2, IN_CLONE "sed -i '5s/.*/my note/' notes.txt && make update");
    shell_expect("notes.txt\nNothing was changed");
    shell_run(0, IN_CLONE "cmp ../mine.c " ANSWER " && [ \"$(sed -n 5p notes.txt)\" = 'my note' ]");
}

Test(update, changes_nothing_when_git_cannot_merge) {
    shell_run(2, "echo theirs > new.txt && git add new.txt && git commit -qm third && " IN_CLONE
                 "echo mine > new.txt && make update");
    shell_expect("nothing was changed");
    shell_run(0, IN_CLONE "cmp ../mine.c " ANSWER " && grep -q mine new.txt");
}

Test(update, points_an_unpacked_copy_to_import) {
    shell_run(2, IN_CLONE "rm -rf .git && make update");
    shell_expect("make import FROM=");
}

Test(update, pull_with_autostash_writes_no_markers_and_the_answer_comes_back) {
    shell_run(0, IN_CLONE "git pull -q --autostash; ! grep '<<<<' " ANSWER);
    run_a_learners_command();
    expect_updated_with_answer_kept();
}

Test(update, that_also_holds_for_a_clone_from_before_the_attributes) {
    shell_run(0,
              "rm -rf clone && git rm -q .gitattributes && git commit -qm old && "
              "git clone -q . clone && cp mine.c clone/" ANSWER " && git revert --no-edit HEAD && "
              "sed -i '5s/.*/newer/' " ANSWER " && git commit -qam new");
    shell_run(0, IN_CLONE "git pull -q --autostash; ! grep '<<<<' " ANSWER);
    run_a_learners_command();
    expect_updated_with_answer_kept();
}

Test(update, an_edit_made_after_the_pull_is_not_overwritten) {
    shell_run(0, IN_CLONE "git pull -q --autostash; echo later >> " ANSWER);
    run_a_learners_command();
    shell_expect("git stash show -p");
    shell_run(0, IN_CLONE "grep -q later " ANSWER " && git stash show -p | grep -q 'my answer'");
}

Test(update, pull_writes_no_markers_in_a_committed_answer) {
    shell_run(0, IN_CLONE "git commit -qam mine; git pull -q --no-rebase; cmp ../mine.c " ANSWER);
    shell_run(0, IN_CLONE "git merge --abort; git pull -q --rebase; ! grep '<<<<' " ANSWER);
    run_a_learners_command();
    shell_expect("git rebase --continue");
    expect_updated_with_answer_kept();
}
