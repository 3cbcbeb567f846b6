#include "common/openmp/symbols/debug_info.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/text.h"

enum { LONGEST_CHAIN = 32 }; // Of types that refer to other types.

// " <2><1a0>: Abbrev Number: 20 (DW_TAG_variable)"
static void read_entry(DebugInfo *info, char *row, char *tag) {
    char *rest = strchr(row, '<');
    if (rest == NULL)
        return;
    int depth = (int)strtol(rest + 1, &rest, 10);
    if (!text_starts_with(rest, "><"))
        return;
    tag[strcspn(tag, ")")] = '\0';
    info->entries = memory_grow(info->entries, info->count, sizeof *info->entries);
    info->entries[info->count++] =
        (DebugEntry){.offset = strtoull(rest + 2, NULL, 16), .depth = depth, .tag = tag};
}

// "type        : <0x62>", or "name        : (indirect string, offset: 0x1f): total"
static void read_attribute(DebugEntry *entry, char *attribute) {
    char *value = strstr(attribute, ": ");
    if (value == NULL)
        return;
    attribute[strcspn(attribute, " :")] = '\0';
    value += 2;
    uint64_t number = strtoull(value + (*value == '<'), NULL, 0);
    if (strcmp(attribute, "name") == 0)
        entry->name = strrchr(value, ' ') ? strrchr(value, ' ') + 1 : value;
    else if (strcmp(attribute, "location") == 0)
        entry->location = strstr(value, "DW_OP_");
    else if (strcmp(attribute, "type") == 0)
        entry->type = number;
    else if (strcmp(attribute, "specification") == 0 || strcmp(attribute, "abstract_origin") == 0)
        entry->origin = number;
    else if (strcmp(attribute, "byte_size") == 0)
        entry->bytes = number;
    else if (strcmp(attribute, "upper_bound") == 0 && !strpbrk(value, "<("))
        entry->length = number + 1;
    else if (strcmp(attribute, "data_member_location") == 0)
        entry->member_at = number;
    else if (strcmp(attribute, "low_pc") == 0)
        entry->code_start = number;
    else if (strcmp(attribute, "high_pc") == 0)
        entry->code_bytes = number;
}

DebugInfo debug_info_parse(char *dump) {
    DebugInfo info = {0};
    while (dump != NULL) {
        char *row = strsep(&dump, "\n");
        char *attribute = strstr(row, "DW_AT_");
        char *tag = strstr(row, "DW_TAG_");
        if (attribute != NULL && info.count > 0)
            read_attribute(&info.entries[info.count - 1], attribute + strlen("DW_AT_"));
        else if (tag != NULL)
            read_entry(&info, row, tag + strlen("DW_TAG_"));
    }
    for (size_t i = 0; i < info.count; i++) {
        DebugEntry *entry = &info.entries[i];
        const DebugEntry *origin = debug_info_at(&info, entry->origin);
        if (origin != NULL && entry->name == NULL)
            entry->name = origin->name;
        if (origin != NULL && entry->type == 0)
            entry->type = origin->type;
    }
    return info;
}

bool debug_info_is(const DebugEntry *entry, const char *tag) {
    return entry != NULL && strcmp(entry->tag, tag) == 0;
}

const DebugEntry *debug_info_child(const DebugInfo *info, const DebugEntry *parent,
                                   const DebugEntry *child) {
    const DebugEntry *end = info->entries + info->count;
    for (const DebugEntry *at = (child ? child : parent) + 1; at < end && at->depth > parent->depth;
         at++)
        if (at->depth - 1 == parent->depth)
            return at;
    return NULL;
}

static int compare_offsets(const void *offset, const void *entry) {
    uint64_t wanted = *(const uint64_t *)offset, found = ((const DebugEntry *)entry)->offset;
    return (wanted > found) - (wanted < found);
}

const DebugEntry *debug_info_at(const DebugInfo *info, uint64_t offset) {
    if (offset == 0 || info->count == 0)
        return NULL;
    return bsearch(&offset, info->entries, info->count, sizeof *info->entries, compare_offsets);
}

const DebugEntry *debug_info_type(const DebugInfo *info, const DebugEntry *entry) {
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        entry = debug_info_at(info, entry->type);
        if (!debug_info_is(entry, "typedef") && !debug_info_is(entry, "const_type") &&
            !debug_info_is(entry, "volatile_type") && !debug_info_is(entry, "restrict_type") &&
            !debug_info_is(entry, "atomic_type"))
            return entry;
    }
    return NULL;
}

uint64_t debug_info_bytes(const DebugInfo *info, const DebugEntry *type) {
    uint64_t items = 1;
    for (int i = 0; i < LONGEST_CHAIN && debug_info_is(type, "array_type"); i++) {
        for (const DebugEntry *dimension = NULL;
             (dimension = debug_info_child(info, type, dimension)) != NULL;)
            items *= dimension->length;
        type = debug_info_type(info, type);
    }
    return type ? items * type->bytes : 0;
}
