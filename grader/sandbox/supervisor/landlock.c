#include "grader/sandbox/supervisor/landlock.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Only the rights of Landlock's first version are used, so that every kernel behaves alike.
// filter.c closes the gaps that later versions close: truncation, sockets and signals.
enum {
    EVERY_RIGHT = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1,
    FILE_RIGHTS =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE,
    TO_READ =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    TO_USE_DEVICE = TO_READ | LANDLOCK_ACCESS_FS_WRITE_FILE,
    TO_WRITE = TO_USE_DEVICE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |
               LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR,
};

// A path that cannot be opened stays forbidden, which is the safe way to fail.
static void allow(int ruleset, const char *path, uint64_t rights) {
    int fd = path != NULL ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    struct stat status;
    bool is_folder = fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
    struct landlock_path_beneath_attr rule = {
        .allowed_access = is_folder ? rights : rights & FILE_RIGHTS, .parent_fd = fd};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(fd);
}

bool landlock_apply(const SupervisorOptions *options) {
    struct landlock_ruleset_attr handled = {.handled_access_fs = EVERY_RIGHT};
    int ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return false;
    for (size_t i = 0; i < options->readable.count; i++)
        allow(ruleset, options->readable.items[i], TO_READ);
    for (size_t i = 0; i < options->devices.count; i++)
        allow(ruleset, options->devices.items[i], TO_USE_DEVICE);
    allow(ruleset, options->folder, TO_WRITE);
    bool applied = syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return applied;
}
