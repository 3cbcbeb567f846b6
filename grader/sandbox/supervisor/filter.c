#include "grader/sandbox/supervisor/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/command.h"
#include "common/base/memory.h"

// Refused calls fail and the program goes on, so that its own error messages can explain.
static const struct {
    int error;
    const char *names;
} refusals[] = {
    // Leaving the process group, by which the supervisor finds and ends everything.
    {EPERM, "setsid setpgid"},
    // Reaching other processes of the same account.
    {EPERM, "tkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal pidfd_getfd setpriority "
            "ioprio_set"},
    // The CUDA driver looks for the MPS daemon's socket, and expects this error if none runs.
    {ENOENT, "connect"},
    {EPERM, "accept accept4"},
    // Leaving a link or a pipe where the grader expects a file.
    {EPERM, "link linkat symlink symlinkat mknod mknodat"},
    // Changes to files that Landlock does not cover.
    {EPERM, "chown fchown lchown fchownat truncate utime utimes futimesat utimensat setxattr "
            "lsetxattr fsetxattr removexattr lremovexattr fremovexattr"},
    // Taking disk space faster than it can be metered.
    {EOPNOTSUPP, "fallocate"},
    // Things that outlive the process that made them.
    {EPERM, "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl "
            "mq_open mq_unlink add_key keyctl request_key"},
    // Large parts of the kernel. io_uring would also get round this filter.
    {EPERM, "unshare setns mount umount2 pivot_root chroot bpf perf_event_open userfaultfd "
            "io_uring_setup open_by_handle_at"},
    // Their flags lie in memory, where a filter cannot look. glibc falls back to the older calls.
    {ENOSYS, "clone3 openat2"},
};

// A linker marks its output executable; a program has no such need.
static const char refused_unless_building[] = "chmod fchmod fchmodat mkdir mkdirat";

// Calls from this number on are the same on every processor, and newer than some libseccomp
// releases have names for. Several are new ways to change a file's attributes.
enum { FIRST_RECENT_CALL = 452, LAST_RECENT_CALL = 511 };

typedef struct {
    scmp_filter_ctx rules;
    int error; // The first that libseccomp gave, negated.
} SeccompFilter;

static void refuse(SeccompFilter *filter, int error, int call, const struct scmp_arg_cmp *when) {
    if (filter->error == 0)
        filter->error =
            seccomp_rule_add_array(filter->rules, SCMP_ACT_ERRNO(error), call, when != NULL, when);
}

static void refuse_named(SeccompFilter *filter, int error, const char *line) {
    StringList names = {0};
    strings_split(&names, line);
    for (size_t i = 0; i < names.count; i++)
        refuse(filter, error, seccomp_syscall_resolve_name(names.items[i]), NULL);
    strings_free(&names);
}

// The kernel ignores the upper half of an int argument, so the comparison must too.
static void refuse_value(SeccompFilter *filter, int call, unsigned argument, unsigned value) {
    refuse(filter, EPERM, call, &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, 0xffffffff, value));
}

// The CUDA driver will not start without a local socket. A datagram socket could send to a name
// without connecting, and the kernel takes a raw local socket for one.
static void refuse_network(SeccompFilter *filter) {
    const int calls[] = {SCMP_SYS(socket), SCMP_SYS(socketpair)};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        refuse(filter, EPERM, calls[i], &SCMP_A0(SCMP_CMP_NE, AF_UNIX));
        refuse(filter, EPERM, calls[i], &SCMP_A1(SCMP_CMP_MASKED_EQ, 0xf, SOCK_DGRAM));
        refuse(filter, EPERM, calls[i], &SCMP_A1(SCMP_CMP_MASKED_EQ, 0xf, SOCK_RAW));
    }
}

// A program may signal itself, as abort() does, and nobody else.
static void refuse_signals(SeccompFilter *filter) {
    refuse(filter, EPERM, SCMP_SYS(kill), &SCMP_A0(SCMP_CMP_NE, getpid()));
    refuse(filter, EPERM, SCMP_SYS(tgkill), &SCMP_A0(SCMP_CMP_NE, getpid()));
    refuse(filter, EPERM, SCMP_SYS(prlimit64), &SCMP_A0(SCMP_CMP_NE, 0));
    refuse_value(filter, SCMP_SYS(fcntl), 1, F_SETOWN);
    refuse_value(filter, SCMP_SYS(fcntl), 1, F_SETOWN_EX);
    refuse_value(filter, SCMP_SYS(ioctl), 1, FIOSETOWN);
    refuse_value(filter, SCMP_SYS(ioctl), 1, SIOCSPGRP);
}

static void refuse_other_calls(SeccompFilter *filter) {
    refuse(filter, EPERM, SCMP_SYS(clone),
           &SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
    // Emptying a file that is opened only for reading, which older Landlock allows.
    const int mask = O_ACCMODE | O_TRUNC;
    refuse(filter, EPERM, SCMP_SYS(open), &SCMP_A1(SCMP_CMP_MASKED_EQ, mask, O_TRUNC));
    refuse(filter, EPERM, SCMP_SYS(openat), &SCMP_A2(SCMP_CMP_MASKED_EQ, mask, O_TRUNC));
    refuse_value(filter, SCMP_SYS(ioctl), 1, TIOCSTI);         // Typing at a terminal.
    refuse_value(filter, SCMP_SYS(ioctl), 1, FS_IOC_SETFLAGS); // Changing a file's attributes.
    refuse_value(filter, SCMP_SYS(prctl), 0, PR_SET_DUMPABLE); // Hiding memory use.
    for (int call = FIRST_RECENT_CALL; call <= LAST_RECENT_CALL; call++)
        refuse(filter, ENOSYS, call, NULL);
}

bool filter_apply(bool builds) {
    SeccompFilter filter = {.rules = seccomp_init(SCMP_ACT_ALLOW)};
    if (filter.rules == NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        refuse_named(&filter, refusals[i].error, refusals[i].names);
    if (!builds)
        refuse_named(&filter, EPERM, refused_unless_building);
    refuse_network(&filter);
    refuse_signals(&filter);
    refuse_other_calls(&filter);
    int error = filter.error != 0 ? filter.error : seccomp_load(filter.rules);
    seccomp_release(filter.rules);
    errno = -error;
    return error == 0;
}
