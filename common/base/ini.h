// Reads INI text into a list of settings. It accepts any text: the caller decides what is valid.
//
//     [section]             The rest of the line is ignored.
//     key = value           A colon may replace the equals sign.
//     ; comment             So is a line that starts with #.
//     key = value ; note    Inside a line, a comment must follow a space or a tab.
//     key = Lab #1          A # before a digit does not start a comment there.
//     key = "a ; b"         Nor does anything in a value's quotation marks, which are kept.
//
// Lines may be indented and may end in LF, CR LF or CR. A UTF-8 byte-order mark is skipped.
#pragma once

#include <stddef.h>

// No string starts or ends with white space.
typedef struct {
    const char *section; // "" before the first section.
    const char *key;
    const char *value;   // NULL if the line has no = or :. The key is then the whole line.
    int line;            // Counted from 1.
    const char *comment; // From the ; or # to the end of the line, or "".
} IniSetting;

typedef struct {
    IniSetting *settings; // In the text's order.
    size_t count;
    char *storage; // Holds the settings' strings.
} Ini;

Ini ini_parse(const char *text);
void ini_free(Ini *ini);
