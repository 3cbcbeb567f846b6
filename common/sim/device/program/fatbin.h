// What nvcc embeds in an object file: PTX, and machine code from which we take register counts.
// NVIDIA does not document the container, so every step is checked.
#pragma once

#include "common/sim/device/program/elf_file.h"

typedef struct {
    ByteView ptx, cubin;
} Fatbin;

// Reads the fat binary that starts these bytes. Compressed parts count as absent.
Fatbin fatbin_open(ByteView bytes);

// How many fat binaries start anywhere in these bytes.
size_t fatbin_count(ByteView bytes);

// How many registers ptxas gave each thread of the kernel, or 0 if the cubin does not say.
int fatbin_registers(const Fatbin *fatbin, const char *kernel_name);
