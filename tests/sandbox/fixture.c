#include "tests/sandbox/fixture.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"

SandboxFixture fixture;

static int open_program(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert(fd >= 0, "%s has not been built", path);
    return fd;
}

static void install(int program, const char *folder, const char *name) {
    char *path = text_format("%s/%s/%s", fixture.root, folder, name);
    int copy = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0755);
    char block[16384];
    for (ssize_t count; (count = read(program, block, sizeof block)) > 0;)
        cr_assert_eq(write(copy, block, count), count);
    close(copy);
    close(program);
    free(path);
}

static void make_folders(void) {
    const char *const names[] = {"build/lib", "solutions", "a folder"};
    for (int i = 0; i < 3; i++) {
        char *path = text_format("%s/%s", fixture.root, names[i]);
        cr_assert(folder_make(path));
        free(path);
    }
}

void fixture_build(bool as_root) {
    int supervisor = open_program("build/lib/supervisor"),
        attempt = open_program("build/tests/attempt");
    if (as_root && geteuid() != 0)
        cr_skip_test("the tests are not running as root");
    if (!as_root && geteuid() == 0) {
        uid_t uid = 60000 + getpid() % 500;
        cr_assert(setgroups(0, NULL) == 0 && setgid(uid) == 0 && setuid(uid) == 0);
        cr_assert(chdir("/") == 0);
        unsetenv("TMPDIR");
    }
    umask(022);
    fixture.root = folder_make_scratch();
    cr_assert(fixture.root != NULL && chmod(fixture.root, 0755) == 0);
    make_folders();
    install(supervisor, "build/lib", "supervisor");
    install(attempt, "a folder", "attempt");
    fixture.folder = text_format("%s/a folder", fixture.root);
    fixture.secret = text_format("%s/solutions/answer.c", fixture.root);
    cr_assert(file_write(fixture.secret, "int answer = 42;\n", 17) &&
              chmod(fixture.secret, 0666) == 0);
}

void fixture_open(const SandboxMode *mode) {
    fixture_build(mode->as_root);
    setenv("GRADER_SANDBOX", mode->level, 1);
    Text message = {0};
    cr_assert(sandbox_open(&fixture.sandbox, fixture.root, true, &message), "%s",
              text_chars(&message));
    if (strcmp(sandbox_name(&fixture.sandbox), mode->level) != 0)
        cr_skip_test("%s", text_chars(&message));
    text_free(&message);
    fixture.sandbox.memory_mib = 32;
    fixture.sandbox.disk_mib = 4;
    fixture.sandbox.tasks = 20;
}

void fixture_close(void) {
    if (fixture.root != NULL)
        folder_remove(fixture.root);
}

void fixture_start(const char *line) {
    int ends[2];
    cr_assert(pipe2(ends, O_CLOEXEC) == 0);
    text_free(&fixture.output);
    fixture.child = fork();
    if (fixture.child == 0) {
        StringList command = {0}, environment = {0};
        strings_split(&command, line);
        strings_split(&environment, "PATH=/usr/bin:/bin TMPDIR=. GIVEN=1");
        setpgid(0, 0);
        for (int fd = 1; fd <= LAUNCH_LAST_DESCRIPTOR; fd++)
            ends[1] = fcntl(dup2(fcntl(ends[1], F_DUPFD, 20), fd), F_DUPFD, 20);
        sandbox_launch(&(Launch){.command = &command,
                                 .environment = &environment,
                                 .folder = fixture.folder,
                                 .compiles = fixture.compiles,
                                 .uses_gpu = fixture.uses_gpu},
                       &fixture.sandbox);
    }
    close(ends[1]);
    fixture.output_fd = ends[0];
}

int fixture_wait(void) {
    char block[512];
    for (ssize_t count; (count = read(fixture.output_fd, block, sizeof block)) > 0;)
        text_add_bytes(&fixture.output, block, count);
    close(fixture.output_fd);
    int status;
    cr_assert_eq(waitpid(fixture.child, &status, 0), fixture.child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int fixture_try(const char *attempt, const char *argument) {
    char *line = text_format("./attempt %s %s", attempt, argument);
    fixture_start(line);
    free(line);
    return fixture_wait();
}
