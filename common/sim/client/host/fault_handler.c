#include "common/sim/client/host/fault_handler.h"

#include <errno.h>
#include <signal.h>
#include <ucontext.h>

enum { PAGE_MASK = 0xfff };

static struct sigaction programs_action;
static FaultResolver resolver;

static uintptr_t faulting_instruction(const ucontext_t *context) {
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_RIP];
#else
    return context->uc_mcontext.pc;
#endif
}

// A stack's addresses are stepped back into their calls, but the faulting frame made no call: one
// byte back may be the line before. Loading a program leaves the low bits of its addresses alone.
static Stack stack_at_fault(const ucontext_t *context) {
    Stack stack = stack_capture();
    for (int i = 0; i < stack.count; i++)
        if (((stack.addresses[i] + 1 - faulting_instruction(context)) & PAGE_MASK) == 0)
            stack.addresses[i]++;
    return stack;
}

// Returning runs the faulting instruction again.
static void on_fault(int signal_number, siginfo_t *information, void *context) {
    int programs_errno = errno;
    Stack stack = stack_at_fault(context);
    bool was_sent = information->si_code <= 0;
    if (!resolver(information->si_addr, &stack, was_sent)) {
        sigaction(signal_number, &programs_action, NULL);
        if (was_sent)
            raise(signal_number);
    }
    errno = programs_errno;
}

void fault_handler_install(FaultResolver resolve) {
    resolver = resolve;
    // With SA_NODEFER, the resolver may jump out of the handler and leave no signal blocked.
    struct sigaction ours = {.sa_sigaction = on_fault,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    struct sigaction before;
    if (sigaction(SIGSEGV, &ours, &before) == 0 && before.sa_sigaction != on_fault)
        programs_action = before;
}
