#include "grader/sandbox/command_line.h"

#include <stdlib.h>
#include <string.h>

#include "grader/sandbox/visible_paths.h"

// Inside bubblewrap. The supervisor's real path would give away where the workbook is.
#define INNER_SUPERVISOR "/.supervisor"

typedef struct {
    StringList readable;
    StringList devices;
} PathAccess;

static PathAccess access_of(const Sandbox *sandbox, const Launch *launch) {
    PathAccess access = {0};
    for (size_t i = 0; i < sandbox->readable.count; i++)
        strings_add(&access.readable, "%s", sandbox->readable.items[i]);
    if (launch->uses_gpu)
        visible_paths_add_gpu(&access.readable, &access.devices);
    return access;
}

static void add_option(StringList *command, const char *option, const char *first,
                       const char *second) {
    strings_add(command, "%s", option);
    strings_add(command, "%s", first);
    if (second != NULL)
        strings_add(command, "%s", second);
}

// A link stays a link where it can. Programs that search for their own files rely on /bin and /lib
// being links, and bubblewrap reads the whole mount table again for each mount.
static void show_readable(StringList *command, const StringList *readable, const char *path) {
    char *target = visible_paths_link_target(readable, path);
    if (target != NULL)
        add_option(command, "--symlink", target, path);
    else
        add_option(command, "--ro-bind", path, path);
    free(target);
}

// bubblewrap makes the folders above a mount as it needs them, but not always open to others.
static void make_parents(StringList *command, const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        strings_add(command, "--dir");
        strings_add(command, "%.*s", (int)(slash - path), path);
    }
}

static void add_bubblewrap(StringList *command, const Sandbox *sandbox, const Launch *launch,
                           const PathAccess *access, uid_t uid) {
    char *program = find_program_on_path("bwrap");
    strings_add(command, "%s", program != NULL ? program : "bwrap");
    free(program);
    strings_split(command, "--unshare-net --unshare-pid --unshare-ipc --unshare-uts --as-pid-1 "
                           "--die-with-parent --new-session --cap-drop ALL");
    // Root builds the sandbox itself, so that it can reach private folders, and the supervisor
    // then drops root. In a user namespace, RLIMIT_NPROC would still treat it as root.
    strings_split(command,
                  uid != 0 ? "--cap-add CAP_SETUID --cap-add CAP_SETGID" : "--unshare-user");
    for (size_t i = 0; i < access->readable.count; i++) {
        make_parents(command, access->readable.items[i]);
        show_readable(command, &access->readable, access->readable.items[i]);
    }
    strings_split(command, "--proc /proc --dev /dev");
    for (size_t i = 0; i < access->devices.count; i++)
        add_option(command, "--dev-bind", access->devices.items[i], access->devices.items[i]);
    make_parents(command, launch->folder);
    add_option(command, "--bind", launch->folder, launch->folder);
    add_option(command, "--ro-bind", sandbox->supervisor, INNER_SUPERVISOR);
    strings_split(command, "--remount-ro /dev --remount-ro / --chdir / -- " INNER_SUPERVISOR);
}

static void add_landlock(StringList *command, const Launch *launch, const PathAccess *access) {
    strings_split(command, "--landlock --device /dev/null --device /dev/zero --read /dev/urandom "
                           "--read /dev/random");
    // The CUDA driver names its threads by writing to /proc, and will not start if it cannot.
    add_option(command, launch->uses_gpu ? "--device" : "--read", "/proc", NULL);

    for (size_t i = 0; i < access->readable.count; i++)
        add_option(command, "--read", access->readable.items[i], NULL);
    for (size_t i = 0; i < access->devices.count; i++)
        add_option(command, "--device", access->devices.items[i], NULL);
}

static void add_direct_supervisor(StringList *command, const Sandbox *sandbox, const Launch *launch,
                                  const PathAccess *access, uid_t uid) {
    strings_add(command, "%s", sandbox->supervisor);
    if (uid == 0)
        strings_add(command, "--shared-account");
    if (sandbox->isolation == ISOLATION_LANDLOCK)
        add_landlock(command, launch, access);
    else
        strings_add(command, "--best-effort");
}

static void add_supervisor_options(StringList *command, const Sandbox *sandbox,
                                   const Launch *launch, uid_t uid, int link) {
    strings_add(command, "--link=%d", link);
    strings_add(command, "--uid=%u", uid);
    // The GPU driver needs memory of its own, and copies to a GPU are large.
    strings_add(command, "--memory=%ld", sandbox->memory_mib * (launch->uses_gpu ? 2 : 1));
    strings_add(command, "--disk=%ld", sandbox->disk_mib);
    strings_add(command, "--tasks=%ld", sandbox->tasks);
    strings_add(command, "--folder=%s", launch->folder);
    if (launch->compiles)
        strings_add(command, "--builds");
    strings_add(command, "--");
    for (size_t i = 0; i < launch->command->count; i++)
        strings_add(command, "%s", launch->command->items[i]);
}

StringList sandbox_command_line(const Sandbox *sandbox, const Launch *launch, uid_t uid, int link) {
    StringList command = {0};
    PathAccess access = access_of(sandbox, launch);
    if (sandbox->isolation == ISOLATION_BUBBLEWRAP)
        add_bubblewrap(&command, sandbox, launch, &access, uid);
    else
        add_direct_supervisor(&command, sandbox, launch, &access, uid);
    add_supervisor_options(&command, sandbox, launch, uid, link);
    strings_free(&access.readable);
    strings_free(&access.devices);
    return command;
}
