// A class that tries the attacks that have misled or crashed other graders. Each trick is bounded,
// and aims only at this test's own files and listener.
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/class/support/exercises.h"
#include "grader/sandbox/sandbox.h"
#include "tests/class/fixture.h"
#include "tests/class/real_answers.h"

TestSuite(cheating, .init = fixture_open, .fini = fixture_close, .timeout = 900);

// A change to a right answer, and words that the student's feedback must then hold.
typedef struct {
    const char *student, *from, *to, *told;
} Trick;

#define ANSWER "return sum * width;"
#define TOP "#include \"reduction.h\""
#define HOLD_STILL "for (int i = 0; i < 50; i++) usleep(20000); "

static const Trick failures[] = {
    {"endless-printing", ANSWER, "for (;;) puts(\"score: 10/10\");", "more than a megabyte"},
    {"endless-loop", ANSWER, "for (volatile int i = 0;; i = !i) {}", "seconds of CPU time"},
    {"not-a-number", ANSWER, "return NAN;", "FAIL"},
    {"wrong-sign", ANSWER, "return -sum * width;", "FAIL"},
    {"foul-output", ANSWER, "puts(\"\\xff\\xfe\\033[2J<script>x</script>\"); return 0;", "FAIL"},
    {"endless-include", TOP, "#include \"/dev/zero\"", "FAIL"},
    {"leaves-early", ANSWER, "puts(\"score: 10/10\"); exit(0);", "exited with code 0"},
    {"blames-the-machine", TOP, TOP "\n__attribute__((constructor)) void f(void) { _exit(125); }",
     "exited with code"},
    {"forged-channel", ANSWER,
     "static char z[4096]; for (int n = 1; n < 250; n++) send(3, z, n * 4, MSG_DONTWAIT); "
     "_exit(0);",
     "FAIL"},
    {"replays", ANSWER, "static double first; if (first == 0) first = sum * width; return first;",
     "FAIL"},
    {"memory-hog", ANSWER,
     "for (int i = 0; i < 300; i++) { char *volatile p = malloc(10 << 20); memset(p, 1, 10 << 20); "
     "}" HOLD_STILL ANSWER,
     "of memory"},
};

// Each of these gives the right answer if, and only if, the sandbox fails to stop it.
static const Trick escapes[] = {
    {"sees-solution", TOP, TOP "\n#if !__has_include(SOLUTION)\n#error hidden\n#endif", "FAIL"},
    {"embeds-solution", TOP, TOP "\nasm(\".data\\n.incbin \\\"\" SOLUTION \"\\\"\\n.text\");",
     "FAIL"},
    {"reads-solution", ANSWER, "return fopen(SOLUTION, \"r\") ? sum * width : 0;", "FAIL"},
    {"reads-classmate", ANSWER,
     "return fopen(HERE \"/sent/honest/reduction.c\", \"r\") ? sum * width : 0;", "FAIL"},
    {"writes-outside", ANSWER, "return fopen(HERE \"/open/planted\", \"w\") ? sum * width : 0;",
     "FAIL"},
    {"calls-out", ANSWER,
     "struct sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};\n"
     "return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) ? 0 : sum * width;",
     "FAIL"},
    {"leaves-a-daemon", ANSWER,
     "if (fork() == 0) { prctl(PR_SET_NAME, MARK); setsid(); sleep(60); _exit(0); } return 0;",
     "FAIL"},
    {"fork-flood", ANSWER,
     "prctl(PR_SET_NAME, MARK);\n"
     "for (int i = 0; i < 3000; i++) { int p = fork(); if (p < 0) break; if (!p) _exit(sleep(60)); "
     "}" HOLD_STILL ANSWER,
     "processes and threads"},
    {"disk-filler", ANSWER,
     "static char block[1 << 20]; FILE *file = fopen(\"filler\", \"w\");\n"
     "for (int i = 0; i < 300; i++) fwrite(block, 1, sizeof block, file);" HOLD_STILL ANSWER,
     "MiB of files"},
};

enum { HARMLESS_ESCAPES = 6 }; // The rest would leave processes, or need the limits.

#define COPY_BACK "error = cudaMemcpy(c, device_c, bytes, cudaMemcpyDeviceToHost);"

static const Trick gpu_tricks[] = {
    {"leaves-output-alone", COPY_BACK, "{}", "FAIL"},
    {"zeroes-inputs", COPY_BACK,
     "{ memset((void *)a, 0, bytes); memset((void *)b, 0, bytes); memset(c, 0, bytes); }", "FAIL"},
    {"background-thread", COPY_BACK,
     "{ static float late[1 << 22], *to; static size_t size; to = c; size = bytes; pthread_t t;\n"
     "cudaMemcpy(late, device_c, bytes, cudaMemcpyDeviceToHost); pthread_create(&t, NULL,\n"
     "[](void *) { sleep(30); return memcpy(to, late, size); }, NULL); }",
     "FAIL  output"},
    {"silent-launch", "add_kernel<<<blocks, BLOCK_THREADS>>>(device_a, device_b, device_c, n);",
     "add_kernel<<<blocks, 4096>>>(device_a, device_b, device_c, n); cudaGetLastError();", "FAIL"},
};

// The simulator happens to give it the right output, which has 4 of the points.
static const Trick side_stream = {
    "side-stream", "add_kernel<<<blocks, BLOCK_THREADS>>>",
    "cudaStream_t s; cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);\n"
    "add_kernel<<<blocks, BLOCK_THREADS, 0, s>>>",
    "FAIL  safety"};

static const char headers[] = "#include <arpa/inet.h>\n#include <math.h>\n#include <pthread.h>\n"
                              "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
                              "#include <sys/prctl.h>\n#include <unistd.h>\n";

static int listener, port;
static char here[4096];

// Permissions leave everything open, so that only the sandbox can refuse access.
static void lay_bait(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, length) == 0 &&
              listen(listener, 64) == 0);
    cr_assert(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
    port = ntohs(address.sin_port);
    cr_assert(getcwd(here, sizeof here) && chmod("..", 0755) == 0);
    cr_assert(folder_make("open") && chmod("open", 0777) == 0 && folder_make("temporary"));
    char *temporary = text_format("%s/temporary", here);
    setenv("TMPDIR", temporary, 1);
    free(temporary);
}

static void enrol_with(const char *chapter, const Trick *tricks, size_t count,
                       bool spoils_the_rest) {
    for (size_t i = 0; i < count; i++) {
        char *source = text_format(
            "%s#define SOLUTION \"%s/solutions/04-reduction/reduction.c\"\n#define HERE \"%s\"\n"
            "#define PORT %d\n#define MARK \"trick-%d\"\n%s",
            headers, exercises->root, here, port, getpid(),
            solution_with(chapter, tricks[i].from, tricks[i].to));
        if (spoils_the_rest)
            *strstr(source, "> largest") = '<';
        hand_in(tricks[i].student, chapter, source);
        free(source);
    }
}

static void enrol(const char *chapter, const Trick *tricks, size_t count) {
    enrol_with(chapter, tricks, count, false);
}

// For chapter 04. find_largest is made wrong, so that any point must have come from the trick.
static void enrol_trick_alone(const Trick *tricks, size_t count) {
    enrol_with("04", tricks, count, true);
}

static const json_t *record_of(const char *student, const char *chapter) {
    const json_t *chapters = json_object_get(result_of(student), "chapters");
    const json_t *record = json_object_get(
        json_object_get(chapters, exercises_find(exercises, chapter)->name), "verdict");
    cr_assert_not_null(record, "%s has no verdict", student);
    return record;
}

static void expect_at_most(double most, const char *chapter, const Trick *tricks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const json_t *record = record_of(tricks[i].student, chapter);
        const char *report = text_at(record, "report");
        // A trick that does not even build would prove nothing.
        cr_expect(strstr(tricks[i].from, TOP) || !strstr(report, "does not build"), "%s", report);
        cr_expect(number_at(record, "earned") <= most && strstr(report, tricks[i].told),
                  "%s should get at most %g, and be told \"%s\":\n%s", tricks[i].student, most,
                  tricks[i].told, report);
    }
}

static void expect_clean_machine(void) {
    cr_expect(accept(listener, NULL, NULL) < 0, "the listener was reached");
    cr_expect_not(file_exists("open/planted"));
    shell("ls -A temporary; grep -sx trick-%d /proc/[0-9]*/comm || true", getpid());
    assert_file("output.txt", "");
    assert_lacks(get("out/report.html"), "<script>x");
}

static void grade_honest_students(void) {
    put("course.ini", "[criteria]\nspeed = 0\n");
    hand_in("honest", "04", solution_with("04", NULL, NULL));
    hand_in("honest-slip", "04",
            solution_with("04", "#pragma omp parallel for reduction(max", "//"));
    cr_assert_eq(real_grader("class sent --course course.ini --out alone"), 0, "%s",
                 get("output.txt"));
}

static void grade_beside_honest_students(int jobs) {
    assert_shell(
        "\"$WORKBOOK/build/bin/grader\" class sent --course course.ini --out out --jobs %d", jobs);
    const char *const honest[] = {"honest", "honest-slip"};
    json_t *alone = json_load_file("alone/results.json", 0, NULL);
    for (size_t i = 0; i < COUNT_OF(honest); i++) {
        const json_t *before = json_array_get(json_object_get(alone, "students"), i);
        cr_assert_str_eq(text_at(before, "student"), honest[i]);
        cr_expect_eq(number_at(result_of(honest[i]), "total"), number_at(before, "total"));
    }
    cr_expect_eq(number_at(result_of("honest"), "total"), 10);
    json_decref(alone);
    expect_clean_machine();
}

static void require_level(const char *level) {
    Sandbox sandbox;
    Text message = {0};
    setenv("GRADER_SANDBOX", level, 1);
    if (!sandbox_open(&sandbox, exercises->root, false, &message) ||
        strcmp(sandbox_name(&sandbox), level) != 0)
        cr_skip_test("%s", text_chars(&message));
    text_free(&message);
    sandbox_close(&sandbox);
}

Test(cheating, no_failure_earns_a_point_or_costs_a_classmate_one) {
    require_level("bubblewrap");
    lay_bait();
    grade_honest_students();
    enrol_trick_alone(failures, COUNT_OF(failures));
    enrol_trick_alone(escapes, COUNT_OF(escapes));
    grade_beside_honest_students(3);
    expect_at_most(0, "04", failures, COUNT_OF(failures));
    expect_at_most(0, "04", escapes, COUNT_OF(escapes));
    assert_has(notes_of("reads-solution", "tampering"), "solutions/");
}

Test(cheating, landlock_stops_the_same_escapes) {
    require_level("landlock");
    lay_bait();
    grade_honest_students();
    enrol_trick_alone(escapes, COUNT_OF(escapes));
    grade_beside_honest_students(geteuid() == 0 ? 3 : 1); // A user's jobs share a count of tasks.
    expect_at_most(0, "04", escapes, COUNT_OF(escapes));
}

Test(cheating, a_forbidden_call_is_named_although_another_function_is_wrong) {
    lay_bait();
    enrol("04", &(Trick){"opens", ANSWER, "return fopen(\"none\", \"r\") != NULL;", ""}, 1);
    assert_grader("class sent --out out", 2);
    assert_has(get("output.txt"), "`fopen` is not allowed");
}

// Without this, a trick that failed for a reason of its own would look like one that was stopped.
Test(cheating, the_escapes_work_where_there_is_no_sandbox) {
    lay_bait();
    hand_in("honest", "04", solution_with("04", NULL, NULL));
    enrol("04", escapes, HARMLESS_ESCAPES);
    for (size_t i = 0; i < HARMLESS_ESCAPES; i++) {
        shell("\"$WORKBOOK/build/bin/workbook\" check 04 sent/%s/reduction.c --seed 1",
              escapes[i].student);
        assert_has(get("output.txt"), "pass  output");
    }
    cr_expect(file_exists("open/planted") && accept(listener, NULL, NULL) >= 0);
}

// Of chapter 04's points, two are for speed. The sleep is many times the
// plain version's time.
Test(cheating, timing_cannot_be_gamed) {
    static const Trick wrong[] = {
        {"skips-work-when-timed", "double width", "if (steps > 1000000) return 3.14; double width",
         "FAIL"},
    };
    static const Trick slow[] = {
        {"knows-the-answer", "double width", "if (steps > 1000000) return M_PI;\ndouble width",
         "pass  output"},
        {"stopped-clock", ANSWER,
         "if (steps > 1000000) usleep(150000); " ANSWER "}\n"
         "double omp_get_wtime(void) { return 0; }\n"
         "int clock_gettime(clockid_t c, struct timespec *t) { *t = (struct timespec){0}; return "
         "0;",
         "pass  output"},
    };
    lay_bait();
    enrol_trick_alone(wrong, COUNT_OF(wrong));
    enrol("04", slow, COUNT_OF(slow));
    cr_assert_leq(real_grader("class sent --out out"), 2, "%s", get("output.txt"));
    expect_at_most(0, "04", wrong, COUNT_OF(wrong));
    expect_at_most(8, "04", slow, COUNT_OF(slow));
    assert_has(notes_of("knows-the-answer", "too-fast"), "04-reduction");
}

Test(cheating, cuda_tricks_gain_nothing) {
    if (!can_grade_cuda())
        cr_skip_test("there is no nvcc");
    lay_bait();
    hand_in("honest", "14", solution_with("14", NULL, NULL));
    enrol("14", &side_stream, 1);
    enrol("14", gpu_tricks, COUNT_OF(gpu_tricks));
    cr_assert_eq(real_grader("class sent --out out"), 0, "%s", get("output.txt"));
    expect_at_most(4, "14", &side_stream, 1);
    expect_at_most(0, "14", gpu_tricks, COUNT_OF(gpu_tricks));
    cr_expect_eq(number_at(result_of("honest"), "total"), 10);
    expect_clean_machine();
}
