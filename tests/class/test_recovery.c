// Reruns, outages, kills and full disks lose nothing, and nothing runs beside a timed run.
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "grader/class/commands/commands.h"
#include "grader/class/ledger/store.h"
#include "grader/class/schedule/job.h"
#include "grader/class/schedule/progress_bar.h"
#include "grader/class/schedule/worker_pool.h"
#include "tests/class/fixture.h"

TestSuite(recovery, .init = fixture_open, .fini = fixture_close, .timeout = 120);

Test(recovery, a_rerun_grades_only_what_changed_with_the_same_seed) {
    put("in/a/reduction.c", answer(10));
    put("in/b/reduction.c", answer(9));
    assert_class("in", 0);
    assert_class("in", 0);
    cr_assert_eq(graded_count(), 2);
    put("in/b/reduction.c", answer(8));
    assert_class("in", 0);
    cr_assert_eq(graded_count(), 3);
    json_int_t seeds[2];
    for (int i = 0; i < 2; i++)
        cr_assert_eq(json_unpack(result_of(i ? "a" : "b"), "{s{s{s{sI}}}}", "chapters",
                                 "04-reduction", "verdict", "seed", &seeds[i]),
                     0);
    cr_assert_eq(seeds[0], seeds[1]);
}

Test(recovery, not_graded_is_retried_is_no_zero_and_erases_no_grade) {
    put("in/a_1001_52001_reduction.c", answer(7));
    assert_class("in", 0);
    put("in/a_1001_52001_reduction.c", answer(10));
    put("in/b_1002_52002_reduction.c", answer(9));
    put("outage", "");
    assert_class("in", 2);
    cr_assert_eq(graded_count(), 1 + 2 * 2);
    assert_file("out/grades.csv", "student,04-reduction,total\na,7,7\nb,not graded,not graded\n");
    assert_lacks(get("out/canvas.csv"), "1002");
    assert_has(notes_of("a", "not-graded"), "out of order (the grade of an earlier file");
    remove("outage");
    assert_class("in", 0);
    assert_file("out/grades.csv", "student,04-reduction,total\na,10,10\nb,9,9\n");
}

// The third job kills the grader that started it.
static bool kill_the_grader(const Job *job, const JobContext *context) {
    if (graded_count() == 2) {
        kill(getppid(), SIGKILL);
        pause();
    }
    return fake_grade(job, context);
}

static int run_in_child(bool (*run)(const Job *, const JobContext *), rlim_t largest_file) {
    pid_t pid = fork();
    if (pid == 0) {
        signal(SIGXFSZ, SIG_IGN); // So that a write fails, as on a full disk.
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){largest_file, largest_file});
        if (freopen("output.txt", "w", stdout) == NULL || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
            _exit(1);
        _exit(command_class_using(run, exercises, 6,
                                  (char *[]){"class", "in", "--out", "out", "--jobs", "1", NULL}));
    }
    int status = 0;
    waitpid(pid, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

Test(recovery, the_same_command_resumes_after_a_kill) {
    for (int i = 1; i <= 4; i++)
        put(text_format("in/s%d/reduction.c", i), answer(i));
    cr_assert_eq(run_in_child(kill_the_grader, RLIM_INFINITY), -SIGKILL);
    assert_class("in", 0);
    cr_assert_eq(graded_count(), 4);
    assert_file("out/grades.csv", "student,04-reduction,total\ns1,1,1\ns2,2,2\ns3,3,3\ns4,4,4\n");
}

Test(recovery, a_full_disk_leaves_every_file_whole) {
    put("in/a/reduction.c", answer(7));
    assert_class("in", 0);
    const char *report = get("out/report.html");
    put("in/b/reduction.c", answer(9));
    for (rlim_t room = 400; room < 4000; room *= 3) {
        cr_assert_eq(run_in_child(fake_grade, room), 3, "%s", get("output.txt"));
        assert_has(get("output.txt"), "cannot write");
        assert_file("out/report.html", report);
        cr_assert_eq(number_at(result_of("a"), "total"), 7);
    }
    assert_class("in", 0);
    assert_file("out/grades.csv", "student,04-reduction,total\na,7,7\nb,9,9\n");
}

Test(recovery, a_damaged_record_is_graded_again_and_a_damaged_ledger_is_left_alone) {
    put("in/a/reduction.c", answer(7));
    assert_class("in", 0);
    glob_t records;
    cr_assert_eq(glob("out/store/records/*.json", 0, NULL, &records), 0);
    put(records.gl_pathv[0], "{\"vers");
    assert_class("in", 0);
    cr_assert_eq(graded_count(), 2);
    put("out/store/ledger.json", "{");
    assert_class("in", 3);
    assert_file("out/store/ledger.json", "{");
}

Test(recovery, two_graders_cannot_share_a_folder) {
    put("in/a/reduction.c", answer(7));
    ResultsStore store;
    cr_assert(store_open(&store, exercises, "out", true, &(Text){0}));
    assert_class("in", 3);
    assert_has(get("output.txt"), "another grader");
}

static bool crash(const Job *job, const JobContext *context) {
    return strstr(get(job->file), "earns 1") ? raise(SIGKILL) : fake_grade(job, context);
}

Test(recovery, a_worker_that_dies_costs_one_verdict) {
    put("in/a/reduction.c", answer(1));
    put("in/b/reduction.c", answer(9));
    cr_assert_eq(run_in_child(crash, RLIM_INFINITY), 2);
    assert_file("out/grades.csv", "student,04-reduction,total\na,not graded,not graded\nb,9,9\n");
}

static void log_step(char step) {
    int log = open("steps", O_WRONLY | O_APPEND | O_CREAT, 0644);
    if (write(log, &step, 1) != 1)
        _exit(1);
    close(log);
    usleep(2000);
}

static bool check_then_time(const Job *job, const JobContext *context) {
    log_step('(');
    log_step(')');
    if (job->seed % 3 != 0) {
        context->await_quiet(context->argument);
        log_step('[');
        log_step(']');
    }
    return true;
}

Test(recovery, a_timed_run_has_the_machine_to_itself) {
    Job jobs[60];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = (Job){.chapter = i % 2 == 0 ? "even" : "odd", .seed = i};
    cr_redirect_stderr();
    cr_assert(
        worker_pool_run(&(WorkerPool){.workers = 3, .run = check_then_time}, jobs, COUNT_OF(jobs)));
    int checking = 0, most_checking = 0, timed = 0;
    for (const char *step = get("steps"); *step != '\0'; step++) {
        checking += (*step == '(') - (*step == ')');
        most_checking = checking > most_checking ? checking : most_checking;
        timed += *step == '[';
        cr_assert(*step != '[' || (checking == 0 && step[1] == ']'), "%s", get("steps"));
    }
    cr_assert_eq(timed, 40);
    cr_assert(most_checking > 1 && most_checking <= 3);
}

// Every job is timed, and the one for the file that earns 9 kills the grader when its turn comes.
static bool kill_while_timed(const Job *job, const JobContext *context) {
    log_step('(');
    context->await_quiet(context->argument);
    if (strstr(get(job->file), "earns 9") != NULL) {
        kill(getppid(), SIGKILL);
        pause();
    }
    return fake_grade(job, context);
}

Test(recovery, a_kill_loses_only_the_job_in_progress) {
    for (int i = 1; i <= 12; i++)
        put(text_format("in/s%02d/reduction.c", i), text_format("%s// %d\n", answer(i % 10), i));
    cr_assert_eq(run_in_child(kill_while_timed, RLIM_INFINITY), -SIGKILL);
    cr_assert_eq((int)strlen(get("steps")), graded_count() + 1, "one job was running");
    assert_class("in", 0);
    cr_assert_eq(graded_count(), 12, "no file is graded twice");
}

Test(recovery, the_progress_line_gives_the_time_left) {
    cr_assert_str_eq(progress_bar_line(100, 300, 60),
                     "[##########....................] 100/300, about 2 min 1 s left");
}
