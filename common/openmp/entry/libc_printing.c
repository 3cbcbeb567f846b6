// The C library locks a stream for one call, so another thread can print between any two calls.
// The probe switches threads after each one. A line that is printed in pieces is then mixed with
// other lines in every run, and not only in unlucky ones.
#include <stdarg.h>
#include <stdio.h>

#include "common/openmp/entry/probe.h"
#include "common/openmp/runtime/locks.h"
#include "common/openmp/runtime/scheduler.h"

// Waits while another thread holds the stream by flockfile.
static void before_printing(FILE *stream, CodeOffset code) {
    locks_wait_until_free(probe_runtime(), stream, code);
}

static int after_printing(int result) {
    scheduler_yield(probe_runtime());
    return result;
}

static int print_formatted(FILE *stream, const char *format, va_list arguments, CodeOffset code) {
    before_printing(stream, code);
    return after_printing(vfprintf(stream, format, arguments));
}

int __wrap_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = print_formatted(stdout, format, arguments, CALLER);
    va_end(arguments);
    return result;
}

int __wrap_fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = print_formatted(stream, format, arguments, CALLER);
    va_end(arguments);
    return result;
}

int __wrap_fputs(const char *text, FILE *stream) {
    before_printing(stream, CALLER);
    return after_printing(fputs(text, stream));
}

// gcc turns fputs of a constant string into fwrite.
size_t __wrap_fwrite(const void *items, size_t item_bytes, size_t count, FILE *stream) {
    before_printing(stream, CALLER);
    size_t written = fwrite(items, item_bytes, count, stream);
    after_printing(0);
    return written;
}

void __wrap_flockfile(FILE *stream) {
    locks_take(probe_runtime(), stream, true, CALLER);
}

void __wrap_funlockfile(FILE *stream) {
    locks_release(probe_runtime(), stream);
}
