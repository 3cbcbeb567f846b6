// How the course file's sections, keys and values may be spelled.
#pragma once

#include "common/base/ini.h"
#include "common/base/text.h"

// Whether the first word of the setting's section is `kind`, as in [assignment lab-1].
bool setting_is_in(const IniSetting *setting, const char *kind);

// The rest of the section: "lab-1", or "". The caller frees it.
char *setting_section_name(const IniSetting *setting);

// Ignores letter case, and whether words are joined by a space, a hyphen or an underscore.
// `wanted` is in lower case, with spaces.
bool setting_key_is(const char *key, const char *wanted);

// A copy without the quotation marks around it. The caller frees it.
char *setting_unquote(const char *value);

// Reads 7.5, 7,5, 7.5% or 1e-3. If it is not from 0 to `most`, adds the reason to `problem`.
bool setting_read_number(const char *value, double most, double *number, Text *problem);
