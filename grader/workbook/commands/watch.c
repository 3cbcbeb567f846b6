// workbook watch. It reads the file a few times a second instead of asking the kernel for
// events, so it works however an editor saves, and on network and Windows drives.
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "grader/workbook/cli/commands.h"
#include "grader/workbook/cli/screen.h"
#include "grader/workbook/state/location.h"
#include "grader/workbook/state/progress.h"

enum { PAUSE_MS = 100, SAVED = 0, CONTROL_C = 3, CONTROL_D = 4 };

static bool has_keyboard(void) {
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

// Returns a key, or SAVED once the file has changed and then stayed the same for one pause.
static int poll_for_event(const char *file, uint64_t checked) {
    struct pollfd keyboard = {.fd = has_keyboard() ? STDIN_FILENO : -1, .events = POLLIN};
    for (uint64_t before = checked;;) {
        char key;
        if (poll(&keyboard, 1, PAUSE_MS) > 0)
            return read(STDIN_FILENO, &key, 1) != 1 ? 'q' : key == SAVED ? ' ' : key;
        uint64_t now = file_hash_contents(HASH_START, file);
        if (now != checked && now == before && file_exists(file))
            return SAVED;
        before = now;
    }
}

// Keys act without Enter only during the wait. Control-C is read as a key then, so that it
// cannot end the program before the terminal is put back.
static int await_event(const char *file, uint64_t checked) {
    struct termios usual;
    if (!has_keyboard() || tcgetattr(STDIN_FILENO, &usual) != 0)
        return poll_for_event(file, checked);
    struct termios direct = usual;
    direct.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    direct.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &direct);
    int event = poll_for_event(file, checked);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return event;
}

static void clear_screen(void) {
    fputs(isatty(STDOUT_FILENO) ? "\033[H\033[2J" : "\n", stdout);
    fflush(stdout);
}

static void print_prompt(const ChapterFiles *chapter) {
    screen_print(STYLE_BOLD, "\nWatching %s\n", screen_path(chapter->file));
    if (has_keyboard())
        screen_print(STYLE_FAINT, "h hint   r run   c check again   s skip   l list   q quit\n");
}

static ChapterState state_of(const ChapterFiles *chapter) {
    Progress progress;
    progress_load(chapter->root, chapter->name, &progress);
    return progress.state;
}

// Waits, serving the keys that leave the chapter as it is. Returns SAVED, 'c', 's' or 'q'.
static int serve_keys(const ChapterFiles *chapter, const Request *request, uint64_t checked) {
    print_prompt(chapter);
    for (;;) {
        int event = await_event(chapter->file, checked);
        if (event == CONTROL_C || event == CONTROL_D)
            return 'q';
        if (event == SAVED || event == 'c' || event == 's' || event == 'q')
            return event;
        if (event == 'h')
            command_hint(chapter, request);
        else if (event == 'r')
            command_run_chapter(chapter, request);
        else if (event == 'l')
            command_progress(chapter->root, request);
        else
            continue;
        print_prompt(chapter);
    }
}

// Returns whether to move on. A chapter that had passed before waits for an edit first: the
// learner came back to it for a reason.
static bool watch_chapter(const ChapterFiles *chapter, Request request) {
    for (bool stay = state_of(chapter) == STATE_FINISHED;; stay = false) {
        uint64_t checked = file_hash_contents(HASH_START, chapter->file);
        command_check(chapter, &request);
        if (state_of(chapter) == STATE_FINISHED && !stay)
            return true;
        int event = serve_keys(chapter, &request, checked);
        if (event == 'q')
            return false;
        clear_screen();
        if (event == 's')
            return command_skip(chapter, &request) == EXIT_OK;
        request.fresh = event == 'c';
    }
}

int command_watch(const ChapterFiles *first, const Request *request) {
    clear_screen();
    char *name = text_copy(first->name);
    while (name != NULL) {
        ChapterFiles chapter;
        bool found = location_find_chapter(first->root, name, &chapter);
        free(name);
        if (!found)
            return EXIT_ERROR;
        name = watch_chapter(&chapter, *request) ? progress_next(first->root, chapter.name) : NULL;
        catalogue_free(&chapter);
        putchar('\n');
    }
    return EXIT_OK;
}
