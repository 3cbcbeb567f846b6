// Decodes UTF-8, whatever the program's locale is.
#pragma once

#include <stddef.h>
#include <wchar.h>

// Returns the size in bytes of the first character, or 0 if it is invalid or is a zero byte.
// `length` must be at least 1.
size_t utf8_decode(const char *bytes, size_t length, wchar_t *character);

// How many bytes at the start are valid UTF-8 text.
size_t utf8_valid_length(const char *bytes, size_t length);
