#include "grader/engine/run/input_replay.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void relay(const char *copy_path, int to) {
    int copy = open(copy_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    char block[4096];
    for (ssize_t count; (count = read(STDIN_FILENO, block, sizeof block)) > 0;)
        if (write(copy, block, count) != count || write(to, block, count) != count)
            break;
    _exit(0);
}

ReplayedInput input_replay_open(const char *copy_path, bool is_first_run) {
    int ends[2];
    // Reading the terminal would stop a job that is in the background.
    bool in_background = isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp();
    if (!is_first_run || in_background || pipe2(ends, O_CLOEXEC) != 0)
        return (ReplayedInput){open(copy_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600), -1};
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        relay(copy_path, ends[1]);
    }
    close(ends[1]);
    return (ReplayedInput){ends[0], child};
}

void input_replay_close(ReplayedInput *input) {
    close(input->descriptor);
    if (input->relay > 0 && kill(input->relay, SIGKILL) == 0)
        waitpid(input->relay, NULL, 0);
}
