#include "grader/class/reports/pages/html.h"

#include <stdio.h>
#include <string.h>

#include "grader/class/support/escape.h"
#include "grader/engine/score/score.h"

// The assembler copies these two files into the program.
__asm__(".pushsection .rodata\n"
        "page_style: .incbin \"grader/class/reports/pages/page.css\"\n.byte 0\n"
        "page_script: .incbin \"grader/class/reports/pages/page.js\"\n.byte 0\n"
        ".popsection");
extern const char page_style[] __attribute__((visibility("hidden")));
extern const char page_script[] __attribute__((visibility("hidden")));

static void add_value(Text *html, const char *conversion, va_list *arguments) {
    char kind = conversion[strlen(conversion) - 1];
    if (kind == 's')
        escape_html(html, va_arg(*arguments, const char *));
    else if (kind == 'd')
        text_add(html, "%d", va_arg(*arguments, int));
    else if (kind == 'u')
        text_add(html, "%zu", va_arg(*arguments, size_t));
    else if (kind == '%')
        text_add(html, "%%");
    else
        text_add(html, conversion, va_arg(*arguments, double));
}

void html_add(Text *html, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    while (*format != '\0') {
        size_t length = *format == '%' ? strcspn(format + 1, "sdugf%") + 2 : strcspn(format, "%");
        char conversion[16];
        snprintf(conversion, sizeof conversion, "%.*s", (int)length, format);
        if (*format == '%')
            add_value(html, conversion, &arguments);
        else
            text_add_bytes(html, format, length);
        format += length;
    }
    va_end(arguments);
}

void html_add_heading(Text *html, const char *name, bool is_number) {
    html_add(html, "<th class=\"%s\"><button>%s</button>", is_number ? "number" : "", name);
}

void html_add_number(Text *html, double number) {
    html_add(html, "<td class=number data-value=%g>%g", number, score_round(number));
}

void html_start(Text *html, const char *title) {
    html_add(html,
             "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
             "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
             "<title>%s</title>\n",
             title);
    text_add(html, "<style>\n%s</style>\n<main>\n", page_style);
    html_add(html, "<h1>%s</h1>\n", title);
}

void html_finish(Text *html, bool has_script) {
    text_add(html, "</main>\n");
    if (has_script)
        text_add(html, "<script type=module>\n%s</script>\n", page_script);
}
