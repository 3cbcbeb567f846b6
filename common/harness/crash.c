// Linked into every graded program: when a signal ends it, tells the grader where it was.
// The grader sends SIGXCPU to a program that it gives up waiting for.
#include <signal.h>
#include <stdio.h>

#include "common/base/memory.h"
#include "common/evidence/evidence.h"

static void tell_where(int signal_number) {
    Stack stack = stack_capture();
    evidence_stack(signal_number, &stack);
    raise(signal_number); // SA_RESETHAND has put the default action back.
}

__attribute__((constructor(101))) static void watch_for_crashes(void) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGXCPU};
    static char spare_stack[1 << 17]; // The usual one may be what has run out.
    setvbuf(stdout, NULL, _IOLBF, 0); // What was printed before a crash is the best clue to it.
    stack_capture();                  // The first call loads a library, which a handler must not.
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction ours = {.sa_handler = tell_where, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        // A sanitizer that got there first has more to say than we do.
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(signals[i], &ours, NULL);
    }
}
