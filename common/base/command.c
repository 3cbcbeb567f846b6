#include "common/base/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static void read_to_end(int fd, Text *output) {
    char block[4096];
    ssize_t count;
    while ((count = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        text_add_bytes(output, block, count);
}

int command_run(const StringList *command, Text *output) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return 127;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (output != NULL) {
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    }
    pid_t pid;
    int error = posix_spawnp(&pid, command->items[0], &actions, NULL, command->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (output != NULL)
        read_to_end(ends[0], output);
    close(ends[0]);
    int status;
    if (error != 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return 127;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
