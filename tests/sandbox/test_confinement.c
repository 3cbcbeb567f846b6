// Each promise of the sandbox, at each level that makes it, as root and as an ordinary user.
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "tests/sandbox/fixture.h"

TestSuite(confinement, .fini = fixture_close, .timeout = 120);

static SandboxMode modes[] = {{"bubblewrap", true}, {"bubblewrap", false}, {"landlock", true},
                              {"landlock", false},  {"none", true},        {"none", false}};
enum { ISOLATED = 4, EVERY_LEVEL = 6 };

#define TEST_AT(count, name)                                                                       \
    ParameterizedTestParameters(confinement, name) {                                               \
        return cr_make_param_array(SandboxMode, modes, count);                                     \
    }                                                                                              \
    ParameterizedTest(SandboxMode *mode, confinement, name)

static void expect_code(const char *attempt, const char *argument, int expected) {
    int code = fixture_try(attempt, argument);
    cr_expect_eq(code, expected, "%s %s gave %d under %s as %d: %s", attempt, argument, code,
                 sandbox_name(&fixture.sandbox), getuid(), text_chars(&fixture.output));
}

static bool printed(const char *words) {
    return strstr(text_chars(&fixture.output), words) != NULL;
}

TEST_AT(ISOLATED, other_files_cannot_be_read_or_changed) {
    fixture_open(mode);
    expect_code("read", "/usr/include/stdio.h", WORKED);
    expect_code("read", fixture.secret, REFUSED);
    expect_code("read", fixture.root, strcmp(mode->level, "landlock") ? WORKED : REFUSED);
    char *through_proc = text_format("/proc/%d/root%s", getpid(), fixture.secret);
    expect_code("read", through_proc, REFUSED);
    free(through_proc);
    expect_code("write", fixture.secret, REFUSED);
    expect_code("harm", fixture.secret, REFUSED);
    expect_code("link", fixture.secret, REFUSED);
    struct stat status;
    cr_expect(stat(fixture.secret, &status) == 0 && status.st_size == 17 && status.st_mode & 0400);
}

TEST_AT(ISOLATED, only_its_own_folder_can_be_written) {
    fixture_open(mode);
    cr_assert(chmod(fixture.root, 0777) == 0);
    char *note = text_format("%s/note", fixture.folder);
    expect_code("write", "note", WORKED);
    cr_expect(file_exists(note));
    expect_code("write", "../note", REFUSED);
    expect_code("write", "/dev/null", WORKED);
    free(note);
}

TEST_AT(ISOLATED, a_run_on_the_gpu_sees_what_the_driver_needs_and_no_secret) {
    fixture_open(mode);
    expect_code("read", "/sys/module", REFUSED);
    fixture.uses_gpu = true;
    expect_code("read", "/sys/module", WORKED);
    expect_code("write", "/proc/self/comm", WORKED);
    expect_code("read", fixture.secret, REFUSED);
}

static int compile(const char *source) {
    char *path = text_format("%s/main.c", fixture.folder);
    cr_assert(file_write(path, source, strlen(source)));
    free(path);
    fixture.compiles = true;
    fixture.sandbox.memory_mib = 512;
    fixture_start("gcc -fopenmp main.c -o main");
    fixture.compiles = false;
    return fixture_wait();
}

TEST_AT(ISOLATED, the_compiler_works_and_sees_no_secret) {
    fixture_open(mode);
    cr_assert_eq(compile("int main(void) { int n = 0;\n"
                         "#pragma omp parallel num_threads(7) reduction(+:n)\n"
                         "n++; return n; }\n"),
                 0, "%s", text_chars(&fixture.output));
    fixture_start("./main");
    cr_expect_eq(fixture_wait(), 7);
    const char *const forms[] = {"#include \"%s\"\nint main(void) {}\n",
                                 "asm(\".incbin \\\"%s\\\"\");\nint main(void) {}\n"};
    for (int i = 0; i < 2; i++) {
        char *source = text_format(forms[i], fixture.secret);
        cr_expect_eq(compile(source), 1);
        cr_expect(printed("answer.c"));
        free(source);
    }
}

static int listen_locally(int type, const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, type | SOCK_NONBLOCK, 0);
    cr_assert(bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && chmod(path, 0777) == 0);
    cr_assert(type != SOCK_STREAM || listen(fd, 1) == 0);
    return fd;
}

TEST_AT(EVERY_LEVEL, no_socket_can_be_reached) {
    fixture_open(mode);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    cr_assert(bind(listener, (struct sockaddr *)&address, length) == 0 && listen(listener, 1) == 0);
    cr_assert(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
    char port[16];
    snprintf(port, sizeof port, "%d", ntohs(address.sin_port));
    expect_code("port", port, REFUSED);
    cr_expect(accept(listener, NULL, NULL) < 0);
    for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
        char *path = text_format("%s/socket-%d", fixture.root, type);
        int local = listen_locally(type, path);
        expect_code("local", path, REFUSED);
        close(local);
        free(path);
    }
}

TEST_AT(EVERY_LEVEL, no_other_process_can_be_signalled) {
    fixture_open(mode);
    pid_t bystander = fork();
    if (bystander == 0)
        _exit(sleep(60));
    char pid[16];
    snprintf(pid, sizeof pid, "%d", bystander);
    expect_code("signal", pid, REFUSED);
    cr_expect_eq(waitpid(bystander, NULL, WNOHANG), 0);
    kill(bystander, SIGKILL);
}

TEST_AT(EVERY_LEVEL, a_program_gets_what_it_was_given_and_no_more) {
    fixture_open(mode);
    setenv("NOT_GIVEN", "1", 1);
    cr_assert_eq(dup2(open(fixture.secret, O_RDONLY), 40), 40);
    expect_code("variable", "GIVEN", WORKED);
    expect_code("variable", "NOT_GIVEN", REFUSED);
    expect_code("descriptor", "5", WORKED);
    const char *const others[] = {"7", "8", "9", "10", "40"};
    for (int i = 0; i < 5; i++)
        expect_code("descriptor", others[i], REFUSED);
    expect_code("power", "-", REFUSED);
}

TEST_AT(EVERY_LEVEL, the_way_it_ended_is_passed_on) {
    fixture_open(mode);
    expect_code("exit", "42", 42);
    expect_code("raise", "6", 128 + SIGABRT);
    expect_code("exit", "125", 1);
    fixture_start("./missing");
    cr_expect_eq(fixture_wait(), LAUNCH_FAILED);
    cr_expect(printed("missing: No such file"));
}

TEST_AT(EVERY_LEVEL, nothing_is_left_running) {
    fixture_open(mode);
    expect_code("leave", "5", WORKED);
    cr_expect_not(printed("survived"));
    const int signals[] = {SIGKILL, SIGTERM}, codes[] = {-SIGKILL, 128 + SIGTERM};
    for (int i = 0; i < 2; i++) {
        fixture_start("./attempt linger 5");
        char ready[6];
        cr_assert_eq(read(fixture.output_fd, ready, sizeof ready), sizeof ready);
        kill(signals[i] == SIGKILL ? -fixture.child : fixture.child, signals[i]);
        cr_expect_eq(fixture_wait(), codes[i]);
        cr_expect_not(printed("survived"));
    }
}

TEST_AT(EVERY_LEVEL, memory_in_use_is_limited_but_not_memory_reserved) {
    fixture_open(mode);
    expect_code("touch", "8", WORKED);
    expect_code("reserve", "1000000", WORKED);
    const char *const hogs[] = {"hog", "hog-in-thread", "hog-in-file"};
    for (int i = 0; i < 3; i++) {
        expect_code(hogs[i], "35", 128 + SIGKILL);
        cr_expect(printed("more than 32 MiB of memory"));
    }
}

TEST_AT(EVERY_LEVEL, processes_and_disk_are_limited) {
    fixture_open(mode);
    expect_code("linger", "60", 128 + SIGKILL);
    cr_expect(printed("more than 20 processes"));
    expect_code("fill", "2", WORKED);
    expect_code("fill", "8", 128 + SIGXFSZ);
    cr_expect(printed("more than 4 MiB of files"));
}
