#include "grader/engine/integrity/object_listing.h"

#include <ctype.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

// "  25: 0000000000000000  0 NOTYPE GLOBAL DEFAULT  UND printf". On aarch64 another word may follow
// the visibility, so the section and the name are counted from the end.
enum { TYPE_COLUMN = 3, BINDING_COLUMN = 4, FEWEST_COLUMNS = 8, MOST_COLUMNS = 12 };

static void read_symbol(ObjectSymbols *symbols, char *row) {
    char *words[MOST_COLUMNS], *rest;
    int count = 0;
    for (char *word = strtok_r(row, " ", &rest); word != NULL && count < MOST_COLUMNS;
         word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    if (count < FEWEST_COLUMNS || !isdigit((unsigned char)words[0][0]) ||
        strcmp(words[TYPE_COLUMN], "FILE") == 0 || strcmp(words[TYPE_COLUMN], "SECTION") == 0)
        return;
    char *name = words[count - 1];
    name[strcspn(name, "@")] = '\0'; // Removes a version.
    symbols->items = memory_grow(symbols->items, symbols->count, sizeof *symbols->items);
    symbols->items[symbols->count++] =
        (ObjectSymbol){.name = name,
                       .is_defined = strcmp(words[count - 2], "UND") != 0,
                       .is_local = strcmp(words[BINDING_COLUMN], "LOCAL") == 0};
}

ObjectSymbols object_listing_symbols(char *listing) {
    ObjectSymbols symbols = {0};
    while (listing != NULL)
        read_symbol(&symbols, strsep(&listing, "\n"));
    return symbols;
}

static bool has_word(const char *start, const char *end, const char *word) {
    size_t length = strlen(word);
    for (const char *at = start; (at = memmem(at, end - at, word, length)) != NULL; at++)
        if (isspace((unsigned char)at[-1]) &&
            (at + length == end || isspace((unsigned char)at[length])))
            return true;
    return false;
}

// "  1c:\tsyscall". A prefix may come before the mnemonic. Names of symbols are in angle brackets.
bool object_listing_has_system_call(const char *listing) {
    static const char *const mnemonics[] = {"syscall", "sysenter", "int", "svc"};
    for (const char *at = listing; (at = strstr(at, ":\t")) != NULL;) {
        at += strlen(":\t");
        const char *end = at + strcspn(at, "<\n");
        for (size_t i = 0; i < COUNT_OF(mnemonics); i++)
            if (has_word(at, end, mnemonics[i]))
                return true;
    }
    return false;
}
