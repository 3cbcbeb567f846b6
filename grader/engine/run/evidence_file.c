#include "grader/engine/run/evidence_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/openmp/evidence_file.h"

static const char name[] = "evidence";

// Its blocks are allocated here, because a full disk would otherwise crash the program with SIGBUS.
// A sandbox may run the program as another user, so anyone who can enter the folder may write it.
bool evidence_file_create(EvidenceFile *file, const char *folder) {
    char *path = text_format("%s/%s", folder, name);
    file->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file->is_open = file->descriptor >= 0;
    free(path);
    return file->is_open && fchmod(file->descriptor, 0666) == 0 &&
           posix_fallocate(file->descriptor, 0, EVIDENCE_FILE_BYTES) == 0;
}

void evidence_file_announce(StringList *environment) {
    strings_add(environment, EVIDENCE_FILE_VARIABLE "=%s", name);
}

void evidence_file_collect(const EvidenceFile *file, Evidence *evidence) {
    char *records = memory_new(EVIDENCE_FILE_BYTES + 1, 1);
    if (!file->is_open || pread(file->descriptor, records, EVIDENCE_FILE_BYTES, 0) < 0 ||
        pwrite(file->descriptor, "", 1, 0) != 1)
        records[0] = '\0';
    Stack stack = evidence->stack; // It comes from the crash handler, not from the probe.
    evidence_free(evidence);
    *evidence = evidence_read(records);
    evidence->stack = stack;
    free(records);
}

void evidence_file_close(EvidenceFile *file) {
    if (file->is_open)
        close(file->descriptor);
    *file = (EvidenceFile){0};
}
