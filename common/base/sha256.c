#include "common/base/sha256.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

enum { BLOCK_BYTES = 64, LENGTH_BYTES = 8, ROUNDS = 64, STATE_WORDS = 8 };
enum { LARGEST_FILE_BYTES = 64 << 20 };

// The first 32 bits of the fractional parts of the cube roots of the first 64 primes.
static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate_right(uint32_t word, int bits) {
    return word >> bits | word << (32 - bits);
}

// Section 6.2.2, step 1: expands a block into one word for each round.
static void make_schedule(const uint8_t *block, uint32_t schedule[ROUNDS]) {
    for (int i = 0; i < 16; i++, block += 4)
        schedule[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < ROUNDS; i++) {
        uint32_t x = schedule[i - 15], y = schedule[i - 2];
        uint32_t sigma0 = rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3;
        uint32_t sigma1 = rotate_right(y, 17) ^ rotate_right(y, 19) ^ y >> 10;
        schedule[i] = schedule[i - 16] + sigma0 + schedule[i - 7] + sigma1;
    }
}

// Section 6.2.2, steps 2 to 4. The variables have the standard's names.
static void add_block(uint32_t state[STATE_WORDS], const uint8_t *block) {
    uint32_t schedule[ROUNDS];
    make_schedule(block, schedule);
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t sum0 = rotate_right(a, 2) ^ rotate_right(a, 13) ^ rotate_right(a, 22);
        uint32_t sum1 = rotate_right(e, 6) ^ rotate_right(e, 11) ^ rotate_right(e, 25);
        uint32_t t1 = h + sum1 + ((e & f) ^ (~e & g)) + round_constants[i] + schedule[i];
        uint32_t t2 = sum0 + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    const uint32_t result[STATE_WORDS] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < STATE_WORDS; i++)
        state[i] += result[i];
}

// Section 5.1.1: the message's last bytes, a 1 bit, zeros, and the message's length in bits.
static void add_padded_end(uint32_t state[STATE_WORDS], const uint8_t *message, size_t length) {
    uint8_t end[2 * BLOCK_BYTES] = {0};
    size_t left = length % BLOCK_BYTES;
    size_t size = left + 1 + LENGTH_BYTES <= BLOCK_BYTES ? BLOCK_BYTES : sizeof end;
    for (size_t i = 0; i < left; i++)
        end[i] = message[length - left + i];
    end[left] = 0x80;
    for (int i = 0; i < LENGTH_BYTES; i++)
        end[size - 1 - i] = (uint8_t)((uint64_t)length * 8 >> 8 * i);
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        add_block(state, end + at);
}

Sha256 sha256_of(const void *bytes, size_t length) {
    uint32_t state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                   0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    for (size_t at = 0; length - at >= BLOCK_BYTES; at += BLOCK_BYTES)
        add_block(state, (const uint8_t *)bytes + at);
    add_padded_end(state, bytes, length);
    Sha256 hash = {0};
    for (int i = 0; i < SHA256_DIGITS; i++)
        hash.hex[i] = "0123456789abcdef"[state[i / 8] >> (28 - 4 * (i % 8)) & 0xf];
    return hash;
}

Sha256 sha256_of_string(const char *string) {
    return sha256_of(string, strlen(string));
}

Sha256 sha256_of_file(const char *path) {
    size_t length;
    char *bytes = file_read(path, LARGEST_FILE_BYTES, &length);
    Sha256 hash = bytes != NULL ? sha256_of(bytes, length) : (Sha256){0};
    free(bytes);
    return hash;
}
