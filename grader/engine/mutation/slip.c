#include "grader/engine/mutation/slip.h"

#include <stdlib.h>

#include "common/base/memory.h"

void slips_replace(Slips *slips, SlipKind kind, int first, int last, const char *format, ...) {
    if (first < 0 || last < first || last >= slips->tokens->count)
        return;
    va_list arguments;
    va_start(arguments, format);
    slips->items = memory_grow(slips->items, slips->count, sizeof *slips->items);
    slips->items[slips->count++] = (Slip){kind, first, last, text_format_list(format, arguments)};
    va_end(arguments);
}

void slips_remove(Slips *slips, SlipKind kind, int first, int last) {
    slips_replace(slips, kind, first, last, "%s", "");
}

void slips_keep_only(Slips *slips, SlipKind kind, int first, int last, int first_kept,
                     int last_kept) {
    char *kept = lexemes_text(slips->tokens, first_kept, last_kept);
    slips_replace(slips, kind, first, last, "%s", kept);
    free(kept);
}

void slips_free(Slips *slips) {
    for (size_t i = 0; i < slips->count; i++)
        free(slips->items[i].replacement);
    free(slips->items);
    slips->items = NULL;
    slips->count = 0;
}
