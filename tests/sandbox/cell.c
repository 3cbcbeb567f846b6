#include "tests/sandbox/cell.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"

Cell cell;

static int open_program(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert(fd >= 0, "%s has not been built", path);
    return fd;
}

static void install(int program, const char *folder, const char *name) {
    char *path = text_format("%s/%s/%s", cell.root, folder, name);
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
        char *path = text_format("%s/%s", cell.root, names[i]);
        cr_assert(folder_make(path));
        free(path);
    }
}

void cell_build(bool as_root) {
    int warden = open_program("build/lib/warden"), inmate = open_program("build/tests/inmate");
    if (as_root && geteuid() != 0)
        cr_skip_test("the tests are not running as root");
    if (!as_root && geteuid() == 0) {
        uid_t uid = 60000 + getpid() % 500;
        cr_assert(setgroups(0, NULL) == 0 && setgid(uid) == 0 && setuid(uid) == 0);
        cr_assert(chdir("/") == 0);
        unsetenv("TMPDIR");
    }
    umask(022);
    cell.root = folder_make_scratch();
    cr_assert(cell.root != NULL && chmod(cell.root, 0755) == 0);
    make_folders();
    install(warden, "build/lib", "warden");
    install(inmate, "a folder", "inmate");
    cell.folder = text_format("%s/a folder", cell.root);
    cell.secret = text_format("%s/solutions/answer.c", cell.root);
    cr_assert(file_write(cell.secret, "int answer = 42;\n", 17) && chmod(cell.secret, 0666) == 0);
}

void cell_open(const Setting *setting) {
    cell_build(setting->as_root);
    setenv("GRADER_SANDBOX", setting->level, 1);
    Text message = {0};
    cr_assert(sandbox_open(&cell.sandbox, cell.root, true, &message), "%s", text_chars(&message));
    if (strcmp(sandbox_name(&cell.sandbox), setting->level) != 0)
        cr_skip_test("%s", text_chars(&message));
    text_free(&message);
    cell.sandbox.memory_mib = 32;
    cell.sandbox.disk_mib = 4;
    cell.sandbox.tasks = 20;
}

void cell_close(void) {
    if (cell.root != NULL)
        folder_remove(cell.root);
}

void cell_start(const char *line) {
    int ends[2];
    cr_assert(pipe2(ends, O_CLOEXEC) == 0);
    text_free(&cell.output);
    cell.child = fork();
    if (cell.child == 0) {
        StringList command = {0}, environment = {0};
        strings_split(&command, line);
        strings_split(&environment, "PATH=/usr/bin:/bin TMPDIR=. GIVEN=1");
        setpgid(0, 0);
        for (int fd = 1; fd <= LAUNCH_LAST_DESCRIPTOR; fd++)
            ends[1] = fcntl(dup2(fcntl(ends[1], F_DUPFD, 20), fd), F_DUPFD, 20);
        sandbox_launch(&(Launch){&command, &environment, cell.folder, cell.compiles, cell.uses_gpu},
                       &cell.sandbox);
    }
    close(ends[1]);
    cell.output_fd = ends[0];
}

int cell_wait(void) {
    char block[512];
    for (ssize_t count; (count = read(cell.output_fd, block, sizeof block)) > 0;)
        text_add_bytes(&cell.output, block, count);
    close(cell.output_fd);
    int status;
    cr_assert_eq(waitpid(cell.child, &status, 0), cell.child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int cell_try(const char *attempt, const char *argument) {
    char *line = text_format("./inmate %s %s", attempt, argument);
    cell_start(line);
    free(line);
    return cell_wait();
}
