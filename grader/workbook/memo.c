#include "grader/workbook/memo.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "grader/engine/system/machine.h"
#include "grader/workbook/fingerprint.h"

enum { MEMO_LIMIT_BYTES = 1 << 20 };

// A cluster's nodes share one home folder, but not their cores or GPUs.
static uint64_t add_machine(uint64_t print) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    char *machine = text_format("%s %d %d", host, machine_cores(), file_exists("/dev/nvidiactl"));
    print = fingerprint_text(print, machine);
    free(machine);
    print = fingerprint_text(print, getenv("PATH"));
    return fingerprint_text(print, getenv("CUDA_VISIBLE_DEVICES"));
}

// A chapter's sources count by content: its folder also gathers pictures and editors' files.
static uint64_t add_chapter(uint64_t print, const ChapterFiles *chapter) {
    char *check = text_format("%s/check.c", chapter->folder);
    char *header =
        text_format("%.*s.h", (int)(strrchr(chapter->file, '.') - chapter->file), chapter->file);
    const char *sources[] = {
        check, header, chapter->skeleton, chapter->driver, chapter->solution, chapter->plain};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] != NULL)
            print = fingerprint_contents(print, sources[i]);
    free(header);
    free(check);
    return print;
}

uint64_t memo_key(const ChapterFiles *chapter, const char *file, const char *device, bool colour) {
    static const char *const parts[] = {"build/bin", "build/lib", "build/nvcc-path", "build/ready",
                                        "course.ini"};
    uint64_t print = fingerprint_contents(fingerprint_text(colour, device), file);
    print = fingerprint_text(print, file);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *path = text_format("%s/%s", chapter->root, parts[i]);
        print = fingerprint_dates(print, path);
        free(path);
    }
    return add_machine(add_chapter(print, chapter));
}

// The file is: the key, the exit code and whether finished; a line with the score; the report.
// The key covers this program, so no other version reads it.
bool memo_load(const ChapterFiles *chapter, uint64_t key, Memo *memo) {
    char *path = text_format("%s/build/reports/%s", chapter->root, chapter->name);
    char *start = text_format("%016" PRIx64, key);
    char *text = file_read(path, MEMO_LIMIT_BYTES, NULL);
    char code, finished;
    int end = 0;
    bool found = text != NULL && text_starts_with(text, start) &&
                 sscanf(text, "%*s %c %c %63[^\n]%n", &code, &finished, memo->score, &end) == 3 &&
                 text[end] == '\n';
    if (found) {
        memo->exit_code = code - '0';
        memo->finished = finished == '1';
        text_add(&memo->report, "%s", text + end + 1);
    }
    free(text);
    free(start);
    free(path);
    return found;
}

void memo_save(const ChapterFiles *chapter, uint64_t key, const Memo *memo) {
    char *folder = text_format("%s/build/reports", chapter->root);
    char *path = text_format("%s/%s", folder, chapter->name);
    char *text = text_format("%016" PRIx64 " %d %d\n%s\n%s", key, memo->exit_code, memo->finished,
                             memo->score, text_chars(&memo->report));
    if (folder_make(folder))
        file_write(path, text, strlen(text));
    free(text);
    free(path);
    free(folder);
}
