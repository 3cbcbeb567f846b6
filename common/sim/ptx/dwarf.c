// DWARF describes a program as a tree of entries, each with a tag and some attributes. An entry
// begins with the number of an abbreviation, which lists its attributes and how each is stored.
#include "common/sim/ptx/dwarf.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

// Constants from the DWARF standard.
enum {
    TAG_ARRAY = 0x01,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_SUBRANGE = 0x21,
    TAG_RVALUE_REFERENCE = 0x42,
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_UPPER_BOUND = 0x2f,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_TYPE = 0x49,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_SDATA = 0x0d,
    FORM_UDATA = 0x0f,
    OP_ADDR = 0x03,
    OP_PLUS_UCONST = 0x23,
    UNIT_HEADER_BYTES = 11,
};

// Entries past the limit are ignored. One byte of input can make a whole entry.
enum { MAX_TYPE_DEPTH = 32, MAX_ENTRIES = 1 << 21 };

// Reading past the end gives zeros and sets `failed`.
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} DwarfCursor;

typedef struct {
    uint64_t position; // Its offset in the section, which other entries use to refer to it.
    uint64_t tag;
    const char *name;
    uint64_t type, origin, bytes, count;
    uint64_t base, offset;
} DwarfEntry;

typedef struct {
    DwarfCursor *abbreviations; // [number - 1] Each points at the abbreviation's tag.
    size_t abbreviation_count;
    DwarfEntry *entries;
    size_t entry_count;
} Dwarf;

static DwarfCursor cursor_on(const Text *text) {
    const uint8_t *start = (const uint8_t *)text_chars(text);
    return (DwarfCursor){start, start + text->length, false};
}

static DwarfCursor take_bytes(DwarfCursor *cursor, uint64_t count) {
    if (count > (uint64_t)(cursor->end - cursor->at)) {
        cursor->failed = true;
        count = 0;
    }
    cursor->at += count;
    return (DwarfCursor){cursor->at - count, cursor->at, false};
}

static uint64_t take_fixed(DwarfCursor *cursor, int count) {
    DwarfCursor bytes = take_bytes(cursor, count);
    uint64_t value = 0;
    memcpy(&value, bytes.at, bytes.end - bytes.at);
    return value;
}

// Reads an LEB128 number: 7 bits in each byte, lowest first. The top bit is 1 if more bytes follow.
static uint64_t take_leb128(DwarfCursor *cursor) {
    uint64_t value = 0, byte = 0x80;
    for (int shift = 0; shift < 64 && (byte & 0x80); shift += 7) {
        byte = take_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

// abbreviation = NUMBER TAG HAS_CHILDREN (ATTRIBUTE FORM)* 0 0
static void read_abbreviations(Dwarf *dwarf, DwarfCursor cursor) {
    while (take_leb128(&cursor) == dwarf->abbreviation_count + 1) {
        dwarf->abbreviations =
            memory_grow(dwarf->abbreviations, dwarf->abbreviation_count, sizeof cursor);
        dwarf->abbreviations[dwarf->abbreviation_count++] = cursor;
        take_leb128(&cursor);
        take_fixed(&cursor, 1);
        while (take_leb128(&cursor) != 0)
            take_leb128(&cursor);
        take_leb128(&cursor);
    }
}

// Reads the value of an attribute. If the value is a block of bytes, returns only its length.
static uint64_t take_value(DwarfCursor *cursor, uint64_t form) {
    static const uint8_t bytes_of_form[] = {
        [0x01] = 8, [0x03] = 2, [0x04] = 4, [0x05] = 2, [0x06] = 4,
        [0x07] = 8, [0x0a] = 1, [0x0b] = 1, [0x0c] = 1, [0x0e] = 4,
        [0x10] = 8, [0x11] = 1, [0x12] = 2, [0x13] = 4, [0x14] = 8,
    };
    if (form == FORM_BLOCK || form == FORM_SDATA || form == FORM_UDATA)
        return take_leb128(cursor);
    if (form < COUNT_OF(bytes_of_form) && bytes_of_form[form] > 0)
        return take_fixed(cursor, bytes_of_form[form]);
    cursor->failed = true;
    return 0;
}

// location = OP_ADDR ADDRESS (OP_PLUS_UCONST OFFSET)?
static void read_location(DwarfEntry *entry, DwarfCursor block) {
    if (take_fixed(&block, 1) != OP_ADDR)
        return;
    entry->base = take_fixed(&block, 8);
    if (take_fixed(&block, 1) == OP_PLUS_UCONST)
        entry->offset = take_leb128(&block);
}

static void read_attribute(DwarfEntry *entry, DwarfCursor *cursor, uint64_t attribute,
                           uint64_t form) {
    if (form == FORM_STRING) { // A Text ends in a zero byte, so strlen stays inside it.
        const char *string = (const char *)cursor->at;
        take_bytes(cursor, strlen(string) + 1);
        entry->name = attribute == AT_NAME ? string : entry->name;
        return;
    }
    uint64_t value = take_value(cursor, form);
    if (form == FORM_BLOCK || form == FORM_BLOCK1 || form == FORM_BLOCK2 || form == FORM_BLOCK4) {
        DwarfCursor block = take_bytes(cursor, value);
        if (attribute == AT_LOCATION)
            read_location(entry, block);
    } else if (attribute == AT_TYPE) {
        entry->type = value;
    } else if (attribute == AT_ABSTRACT_ORIGIN) {
        entry->origin = value;
    } else if (attribute == AT_BYTE_SIZE) {
        entry->bytes = value;
    } else if (attribute == AT_COUNT || attribute == AT_UPPER_BOUND) {
        entry->count = value + (attribute == AT_UPPER_BOUND);
    }
}

static void read_entry(DwarfEntry *entry, DwarfCursor *cursor, DwarfCursor abbreviation) {
    entry->tag = take_leb128(&abbreviation);
    take_fixed(&abbreviation, 1);
    for (uint64_t attribute; !cursor->failed && (attribute = take_leb128(&abbreviation)) != 0;)
        read_attribute(entry, cursor, attribute, take_leb128(&abbreviation));
}

// The number 0 ends a list of children. We store it as an empty entry, which stops element_count.
static void read_entries(Dwarf *dwarf, DwarfCursor cursor) {
    const uint8_t *start = cursor.at;
    take_bytes(&cursor, UNIT_HEADER_BYTES);
    while (!cursor.failed && dwarf->entry_count < MAX_ENTRIES) {
        DwarfEntry entry = {.position = cursor.at - start};
        uint64_t number = take_leb128(&cursor);
        if (number > dwarf->abbreviation_count)
            return;
        if (number > 0)
            read_entry(&entry, &cursor, dwarf->abbreviations[number - 1]);
        dwarf->entries = memory_grow(dwarf->entries, dwarf->entry_count, sizeof entry);
        dwarf->entries[dwarf->entry_count++] = cursor.failed ? (DwarfEntry){.position = -1} : entry;
    }
}

static int by_position(const void *position, const void *entry) {
    uint64_t wanted = *(const uint64_t *)position, own = ((const DwarfEntry *)entry)->position;
    return (wanted > own) - (wanted < own);
}

static const DwarfEntry *entry_at(const Dwarf *dwarf, uint64_t position) {
    return bsearch(&position, dwarf->entries, dwarf->entry_count, sizeof(DwarfEntry), by_position);
}

// An array's dimensions are its children, which follow it.
static uint64_t element_count(const Dwarf *dwarf, const DwarfEntry *array) {
    const DwarfEntry *end = dwarf->entries + dwarf->entry_count;
    uint64_t count = 1;
    for (int i = 1; i < MAX_TYPE_DEPTH && array + i < end && array[i].tag == TAG_SUBRANGE; i++)
        count *= array[i].count;
    return count;
}

// Follows typedefs, qualifiers and arrays down to a type with a size. Returns 0 if there is none.
static uint64_t bytes_of_type(const Dwarf *dwarf, uint64_t position) {
    uint64_t count = 1;
    const DwarfEntry *type = entry_at(dwarf, position);
    for (int depth = 0; type && depth < MAX_TYPE_DEPTH;
         depth++, type = entry_at(dwarf, type->type)) {
        if (type->tag == TAG_POINTER || type->tag == TAG_REFERENCE ||
            type->tag == TAG_RVALUE_REFERENCE)
            return count * sizeof(uint64_t);
        if (type->bytes > 0)
            return count * type->bytes;
        if (type->tag == TAG_ARRAY)
            count *= element_count(dwarf, type);
    }
    return 0;
}

void dwarf_find_variables(const Text *abbreviations, const Text *entries,
                          void (*found)(void *context, const DwarfVariable *), void *context) {
    Dwarf dwarf = {0};
    read_abbreviations(&dwarf, cursor_on(abbreviations));
    read_entries(&dwarf, cursor_on(entries));
    for (size_t i = 0; i < dwarf.entry_count; i++) {
        const DwarfEntry *entry = &dwarf.entries[i];
        // A variable of an inlined function gets its name and type from the function's original
        // entry.
        const DwarfEntry *origin = entry->origin ? entry_at(&dwarf, entry->origin) : entry;
        if (entry->base == 0 || origin == NULL || origin->name == NULL)
            continue;
        DwarfVariable variable = {origin->name, entry->base, entry->offset,
                                  bytes_of_type(&dwarf, origin->type)};
        if (variable.bytes > 0)
            found(context, &variable);
    }
    free(dwarf.abbreviations);
    free(dwarf.entries);
}
