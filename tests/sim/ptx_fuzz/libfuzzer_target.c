// The entry points for libFuzzer: see book/appendix-interpreter.md. An input that has no
// .version directive is the body of a kernel, so that short inputs reach the interpreter.
#include <stdint.h>
#include <string.h>

#include "tests/sim/ptx_fuzz/mutate.h"
#include "tests/sim/ptx_fuzz/run_ptx.h"

static const char KERNEL_START[] =
    ".version 8.0 .target sm_75 .address_size 64 .global .u32 total = 3;"
    ".const .f32 weights[4]; .extern .shared .align 16 .b8 rows[]; .shared .u32 tile[64];"
    ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);"
    ".entry test(.param .u64 words) { .local .align 16 .b8 own[64];"
    ".reg .b32 %r<10>, %t, %b; .reg .b64 %rd<10>, %d<10>, %base, %own, %SP; .reg .pred %p<10>;"
    "ld.param.u64 %base, [words]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;"
    "mad.wide.u32 %own, %t, 4, %base; mov.u64 %rd1, %own; mul.lo.u32 %r1, %t, 0x8410841;"
    "setp.lt.u32 %p1, %t, 7;\n";

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bool is_module = memmem(data, size, ".version", strlen(".version")) != NULL;
    Text text = {0};
    text_add(&text, "%s%.*s%s", is_module ? "" : KERNEL_START, (int)size, (const char *)data,
             is_module ? "" : "\n}");
    run_ptx(text.chars, text.length);
    text_free(&text);
    return 0;
}

// Half of the changes are libFuzzer's own, and half know the syntax of PTX.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    if (seed % 2 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    Text text = {0};
    text_add(&text, "%.*s", (int)size, (const char *)data);
    mutate_ptx(&text, &(Random){seed});
    size = text.length < max_size ? text.length : max_size;
    memcpy(data, text.chars, size);
    text_free(&text);
    return size;
}
