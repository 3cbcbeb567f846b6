#include "grader/class/support/escape.h"

#include <ctype.h>
#include <string.h>

#include "common/base/sha256.h"
#include "common/base/utf8.h"

static bool is_control(wchar_t c) {
    bool reverses_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || reverses_text;
}

static char *escape(const char *string, const char *allowed_controls) {
    Text text = {0};
    for (size_t left = strlen(string), size; left > 0; string += size, left -= size) {
        wchar_t character;
        size = utf8_decode(string, left, &character);
        if (size > 0 && (!is_control(character) || strchr(allowed_controls, *string))) {
            text_add_bytes(&text, string, size);
        } else {
            size = 1;
            text_add(&text, "\\x%02X", (unsigned char)*string);
        }
    }
    return text_take(&text);
}

char *escape_text(const char *string) {
    return escape(string, "\n\t");
}

char *escape_line(const char *string) {
    return escape(string, "");
}

void escape_html(Text *html, const char *string) {
    while (*string != '\0') {
        size_t plain = strcspn(string, "&<>\"'");
        text_add_bytes(html, string, plain);
        string += plain;
        if (*string != '\0')
            text_add(html, "&#%d;", *string++);
    }
}

char *escape_file_name(const char *string) {
    enum { LONGEST = 60 };
    Text name = {0};
    bool changed = strlen(string) > LONGEST || *string == '\0';
    for (size_t i = 0; string[i] != '\0' && i < LONGEST; i++) {
        bool safe = isalnum((unsigned char)string[i]) || (i > 0 && strchr("._-", string[i]));
        text_add_bytes(&name, safe ? string + i : "_", 1);
        changed |= !safe;
    }
    if (changed)
        text_add(&name, "-%.8s", sha256_of_string(string).hex);
    return text_take(&name);
}
