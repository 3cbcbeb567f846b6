// Pictures, in text, of what the 32 lanes of one warp asked for in one request.
#pragma once

#include <stdint.h>

#include "common/base/text.h"

enum { LANES = 32 };

typedef struct {
    int bytes;     // For each lane. 0 if there was no request.
    uint32_t mask; // The lanes that took part.
    uint64_t address[LANES];
} WarpRequest;

// A row for each 128 bytes of global memory that it touched, cut into sectors.
void warp_picture_sectors(Text *picture, const WarpRequest *request);

// A column for each bank of shared memory, and a row for each word that the bank must deliver.
void warp_picture_banks(Text *picture, const WarpRequest *request);
