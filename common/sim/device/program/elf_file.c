#include "common/sim/device/program/elf_file.h"

#include <elf.h>
#include <string.h>

ByteView byte_view_part(ByteView whole, size_t offset, size_t bytes) {
    bool fits = whole.start != NULL && offset <= whole.bytes && bytes <= whole.bytes - offset;
    return fits ? (ByteView){whole.start + offset, bytes} : (ByteView){0};
}

bool byte_view_read(ByteView whole, size_t offset, void *into, size_t bytes) {
    ByteView part = byte_view_part(whole, offset, bytes);
    if (part.start != NULL)
        memcpy(into, part.start, bytes);
    return part.start != NULL;
}

bool byte_view_has_string(ByteView whole, size_t offset, const char *wanted) {
    ByteView found = byte_view_part(whole, offset, strlen(wanted) + 1);
    return found.start != NULL && memcmp(found.start, wanted, found.bytes) == 0;
}

static bool read_header(ByteView file, Elf64_Ehdr *header) {
    return byte_view_read(file, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

static bool find_section(ByteView file, const char *name, Elf64_Shdr *section) {
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_header(file, &header) ||
        !byte_view_read(file, header.e_shoff + header.e_shstrndx * sizeof names, &names,
                        sizeof names))
        return false;
    ByteView strings = byte_view_part(file, names.sh_offset, names.sh_size);
    for (size_t i = 0; i < header.e_shnum; i++)
        if (byte_view_read(file, header.e_shoff + i * sizeof *section, section, sizeof *section) &&
            byte_view_has_string(strings, section->sh_name, name))
            return true;
    return false;
}

ByteView elf_section(ByteView file, const char *name) {
    Elf64_Shdr section;
    return find_section(file, name, &section)
               ? byte_view_part(file, section.sh_offset, section.sh_size)
               : (ByteView){0};
}

// The first segment that is loaded starts with the header.
uint64_t elf_section_place(ByteView file, const char *name) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    Elf64_Phdr segment;
    if (!read_header(file, &header) || !find_section(file, name, &section))
        return 0;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (byte_view_read(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment) &&
            segment.p_type == PT_LOAD)
            return section.sh_addr - segment.p_vaddr;
    return 0;
}
