#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/sha256.h"
#include "common/base/text.h"

// The examples that NIST publishes for the standard.
Test(sha256, gives_the_standards_results) {
    cr_expect_str_eq(sha256_of(NULL, 0).hex,
                     "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    cr_expect_str_eq(sha256_of_string("abc").hex,
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    cr_expect_str_eq(
        sha256_of_string("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq").hex,
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
    enum { MILLION = 1000000 };
    char *letters = memset(memory_new(MILLION, 1), 'a', MILLION);
    cr_expect_str_eq(sha256_of(letters, MILLION).hex,
                     "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    free(letters);
}

// Covers every position of the padding. The expected value is from Python's hashlib.
Test(sha256, is_right_for_every_length_up_to_four_blocks) {
    unsigned char bytes[256];
    Text hashes = {0};
    for (int length = 0; length < 256; length++) {
        text_add(&hashes, "%s", sha256_of(bytes, length).hex);
        bytes[length] = (unsigned char)(255 - length);
    }
    cr_expect_str_eq(sha256_of_string(hashes.chars).hex,
                     "52c8d1bb77a04481dc7e942095c6041f4babcfc222092d86386d8b406904cd38");
    text_free(&hashes);
}

Test(sha256, a_missing_file_has_no_hash) {
    cr_expect_str_empty(sha256_of_file("tests/base/no such file").hex);
    cr_expect_eq(strlen(sha256_of_file("Makefile").hex), SHA256_DIGITS);
}
