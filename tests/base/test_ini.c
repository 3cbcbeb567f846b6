#include <criterion/criterion.h>
#include <ctype.h>
#include <string.h>

#include "common/base/ini.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/base/text.h"

#define PICK(random, choices) (choices)[random_between(random, 0, COUNT_OF(choices) - 1)]

static void expect_setting(const IniSetting *found, const IniSetting *wanted, const char *text) {
    cr_assert_str_eq(found->section, wanted->section, "%s", text);
    cr_assert_str_eq(found->key, wanted->key, "%s", text);
    cr_assert_str_eq(found->value, wanted->value, "%s", text);
    cr_assert_eq(found->line, wanted->line, "%s", text);
}

static void add_line_end(Text *text, Random *random) {
    static const char *const ends[] = {" ", "\t", " ; a = b", "\t# [c]"};
    static const char *const breaks[] = {"\n", "\r\n", "\r"};
    text_add(text, "%s", PICK(random, ends));
    text_add(text, "%s", PICK(random, breaks));
}

// Adds a setting, sometimes after a new section or an empty line. `last` is the setting before it.
static IniSetting add_random_setting(Text *text, IniSetting last, Random *random) {
    static const char *const spaces[] = {"", " ", " \t "}, *const separators[] = {"=", ":"};
    static const char *const sections[] = {"course", "assignment lab: 1", "a=b", ""};
    static const char *const keys[] = {"name", "percent a day", "x@example.com", "C#", "é"};
    static const char *const values[] = {"",      "1;2", "C# [x]", "23:59 = late",
                                         "\"q\"", "é",   "Lab #1", "\"a # b ; c\""};
    IniSetting setting = {last.section, PICK(random, keys), PICK(random, values), last.line + 1,
                          ""};
    for (long kind; (kind = random_between(random, 0, 4)) < 2; setting.line++) {
        if (kind == 0)
            text_add(text, " [ %s]", setting.section = PICK(random, sections));
        add_line_end(text, random);
    }
    const char *space = PICK(random, spaces);
    text_add(text, "%s%s%s%s%s%s", space, setting.key, space, PICK(random, separators), space,
             setting.value);
    add_line_end(text, random);
    return setting;
}

Test(ini, settings_read_back_however_they_are_laid_out) {
    Random random = {1};
    for (int round = 0; round < 500; round++) {
        Text text = {0};
        text_add(&text, "%s", round % 2 ? "\xEF\xBB\xBF" : "");
        IniSetting wanted[8], last = {.section = ""};
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            last = wanted[i] = add_random_setting(&text, last, &random);
        Ini ini = ini_parse(text.chars);
        cr_assert_eq(ini.count, COUNT_OF(wanted), "%s", text.chars);
        for (size_t i = 0; i < ini.count; i++)
            expect_setting(&ini.settings[i], &wanted[i], text.chars);
        ini_free(&ini);
        text_free(&text);
    }
}

static bool is_trimmed_part(const char *string, const char *text) {
    return *string == '\0' || (strstr(text, string) != NULL && !strpbrk(string, "\r\n") &&
                               !isspace((unsigned char)string[0]) &&
                               !isspace((unsigned char)string[strlen(string) - 1]));
}

Test(ini, any_text_gives_trimmed_parts_of_its_own_lines) {
    static const char bytes[] = "[]=:;# \t\r\nab\xEF\xBB\xBF";
    Random random = {2};
    for (int round = 0; round < 3000; round++) {
        char text[40];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = i + 1 < sizeof text ? PICK(&random, bytes) : '\0';
        Ini ini = ini_parse(text);
        for (size_t i = 0; i < ini.count; i++) {
            const IniSetting *each = &ini.settings[i];
            cr_assert(is_trimmed_part(each->section, text) && is_trimmed_part(each->key, text) &&
                      (each->value == NULL || is_trimmed_part(each->value, text)));
            cr_assert(i == 0 || each->line > each[-1].line);
        }
        ini_free(&ini);
    }
}

Test(ini, a_line_with_no_separator_has_no_value) {
    Ini ini = ini_parse("#x=1\n[open\nwords alone ; x = 1");
    cr_assert_eq(ini.count, 1);
    cr_expect_str_eq(ini.settings[0].section, "open");
    cr_expect_str_eq(ini.settings[0].key, "words alone");
    cr_expect_null(ini.settings[0].value);
    ini_free(&ini);
}
