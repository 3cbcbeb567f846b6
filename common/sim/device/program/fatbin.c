#include "common/sim/device/program/fatbin.h"

#include <elf.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t bytes;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t compressed_bytes;
} FatbinEntry;

// One record of a cubin's section .nv.info.
typedef struct {
    uint8_t format, attribute;
    uint16_t bytes; // Of what follows this field, if the format is FORMAT_SIZED. Else nothing does.
    uint32_t symbol, value;
} InfoRecord;

#define CONTAINER_MAGIC 0xba55ed50u
enum { MOST_REGISTERS = 255 };
enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2, FORMAT_SIZED = 4, ATTRIBUTE_REGISTERS = 0x2f };

Fatbin fatbin_open(ByteView bytes) {
    Fatbin fatbin = {0};
    FatbinHeader container;
    if (!byte_view_read(bytes, 0, &container, sizeof container) ||
        container.magic != CONTAINER_MAGIC)
        return fatbin;
    ByteView entries = byte_view_part(bytes, container.header_bytes, container.bytes);
    FatbinEntry entry;
    for (size_t at = 0; byte_view_read(entries, at, &entry, sizeof entry) && entry.header_bytes > 0;
         at += entry.header_bytes + entry.bytes) {
        ByteView payload = byte_view_part(entries, at + entry.header_bytes, entry.bytes);
        if (payload.start == NULL)
            break;
        if (entry.kind == ENTRY_PTX && entry.compressed_bytes == 0)
            fatbin.ptx = payload;
        if (entry.kind == ENTRY_CUBIN && entry.compressed_bytes == 0)
            fatbin.cubin = payload;
    }
    return fatbin;
}

size_t fatbin_count(ByteView bytes) {
    size_t count = 0;
    FatbinHeader container;
    for (size_t at = 0; byte_view_read(bytes, at, &container, sizeof container); at++)
        count += container.magic == CONTAINER_MAGIC;
    return count;
}

int fatbin_registers(const Fatbin *fatbin, const char *kernel_name) {
    ByteView records = elf_section(fatbin->cubin, ".nv.info");
    ByteView symbols = elf_section(fatbin->cubin, ".symtab");
    ByteView strings = elf_section(fatbin->cubin, ".strtab");
    InfoRecord record;
    Elf64_Sym symbol;
    for (size_t at = 0; byte_view_read(records, at, &record, sizeof record);
         at += offsetof(InfoRecord, symbol) + (record.format == FORMAT_SIZED ? record.bytes : 0))
        if (record.format == FORMAT_SIZED && record.attribute == ATTRIBUTE_REGISTERS &&
            byte_view_read(symbols, record.symbol * sizeof symbol, &symbol, sizeof symbol) &&
            byte_view_has_string(strings, symbol.st_name, kernel_name))
            return record.value <= MOST_REGISTERS ? record.value : 0;
    return 0;
}
