// Reads ELF files: the client's program, and the cubins inside it. Any bytes are safe to give.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *start; // NULL if there is none.
    size_t bytes;
} ByteView;

// These fail, or give an empty view, for bytes that are not all inside `whole`.
ByteView byte_view_part(ByteView whole, size_t offset, size_t bytes);
bool byte_view_read(ByteView whole, size_t offset, void *into, size_t bytes);
bool byte_view_has_string(ByteView whole, size_t offset, const char *wanted);

ByteView elf_section(ByteView file, const char *name);

// How far after the ELF header the section lies, once the program is loaded.
uint64_t elf_section_place(ByteView file, const char *name);
