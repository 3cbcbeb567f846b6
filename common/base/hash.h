// The 64-bit FNV-1a hash, for hash tables and for noticing that a file has changed.
// It does not resist deliberate collisions. Progress files store its values, so it must not change.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

// Continues `hash`, which is HASH_START for the first piece.
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

// Includes the final zero byte, so that "a" then "b" differs from "ab". NULL counts as "".
static inline uint64_t hash_string(uint64_t hash, const char *string) {
    return string != NULL ? hash_bytes(hash, string, strlen(string) + 1) : hash_bytes(hash, "", 1);
}
