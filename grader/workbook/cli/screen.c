#include "grader/workbook/cli/screen.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "grader/engine/report/report.h"
#include "grader/workbook/cli/exit_code.h"

static void print_sanitized(FILE *stream, const char *format, va_list arguments) {
    char *text = text_format_list(format, arguments);
    for (unsigned char *c = (unsigned char *)text; *c != '\0'; c++) {
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) // The C1 control characters.
            c[0] = c[1] = '?';
        if ((*c < ' ' && *c != '\n' && *c != '\t') || *c == 0x7f)
            *c = '?';
    }
    fputs(text, stream);
    free(text);
}

void screen_print(TextStyle style, const char *format, ...) {
    static const int codes[] = {[STYLE_BOLD] = 1,
                                [STYLE_FAINT] = 2,
                                [STYLE_RED] = 31,
                                [STYLE_GREEN] = 32,
                                [STYLE_YELLOW] = 33};
    bool coloured = style != STYLE_PLAIN && report_wants_colour(stdout);
    if (coloured)
        printf("\033[%dm", codes[style]);
    va_list arguments;
    va_start(arguments, format);
    print_sanitized(stdout, format, arguments);
    va_end(arguments);
    if (coloured)
        fputs("\033[0m", stdout);
}

int screen_error(const char *format, ...) {
    fflush(stdout);
    fputs("workbook: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    print_sanitized(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return EXIT_ERROR;
}

int screen_columns(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

const char *screen_path(const char *path) {
    char here[PATH_MAX];
    if (getcwd(here, sizeof here) == NULL || !text_starts_with(path, here))
        return path;
    return path[strlen(here)] == '/' ? path + strlen(here) + 1 : path;
}
