// Numbers as people and spreadsheets write them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Reads 7.5 or 7,5. Nothing negative, and nothing after the number.
bool number_read(const char *string, double *number);

// Up to 15 digits, which any reader of JSON keeps exactly.
bool seed_read(const char *string, uint64_t *seed);
