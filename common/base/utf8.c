#include "common/base/utf8.h"

#include <locale.h>

size_t utf8_decode(const char *bytes, size_t length, wchar_t *character) {
    *character = (unsigned char)bytes[0];
    if (*character < 0x80)
        return *character != 0;
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    size_t size = mbrtowc(character, bytes, length, &(mbstate_t){0});
    uselocale(before);
    freelocale(utf8);
    return size <= 4 && *character <= 0x10ffff ? size : 0;
}

size_t utf8_valid_length(const char *bytes, size_t length) {
    size_t at = 0, size;
    wchar_t character;
    while (at < length && (size = utf8_decode(bytes + at, length - at, &character)) > 0)
        at += size;
    return at;
}
