// Tests leave their own memory for the end of their process to free, so a sanitized test program
// does not look for leaks. A sanitized program that a test starts, such as the grader, still does.
// NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer calls this name.
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}
