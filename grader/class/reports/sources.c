#include "grader/class/reports/sources.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/support/escape.h"

typedef struct {
    OutputFolder *output;
    const ResultsStore *store;
    char *folder; // "sources/STUDENT".
} Copier;

static bool copy_out(const Copier *copier, const char *name, const Sha256 *hash) {
    char *stored = store_file_path(copier->store, hash);
    size_t length;
    char *bytes = file_read(stored, DOCUMENT_LIMIT_BYTES, &length);
    free(stored);
    if (bytes == NULL)
        return true;
    AtomicFile file;
    bool good = output_folder_start_file(copier->output, name, &file);
    if (good) {
        fwrite(bytes, 1, length, file.stream);
        good = output_folder_commit(copier->output, name, &file);
    }
    free(bytes);
    return good;
}

static bool write_chapter(const Copier *copier, const Exercise *chapter, const Grade *grade) {
    if (grade->counted == NULL)
        return true;
    char *name = text_format("%s/%s", copier->folder, chapter->file);
    bool good = copy_out(copier, name, &grade->counted->file.sha256);
    free(name);
    return good;
}

// If two documents have the same name, the second gets a part of its hash in front.
static bool write_document(const Copier *copier, const char *assignment,
                           const SubmittedDocument *document) {
    const char *own_name = file_name(document->path), *suffix = strrchr(own_name, '.');
    suffix = path_is_document(own_name) ? suffix : own_name + strlen(own_name);
    char *stem = text_format("%.*s", (int)(suffix - own_name), own_name);
    char *safe_stem = escape_file_name(stem), *folder = escape_file_name(assignment);
    char *name = text_format("%s/%s/%s%s", copier->folder, folder, safe_stem, suffix);
    if (string_map_has(&copier->output->is_written, name)) {
        free(name);
        name = text_format("%s/%s/%.*s-%s%s", copier->folder, folder, SHORT_HASH_DIGITS,
                           document->sha256.hex, safe_stem, suffix);
    }
    bool good = copy_out(copier, name, &document->sha256);
    free(name);
    free(folder);
    free(safe_stem);
    free(stem);
    return good;
}

static bool write_documents(const Copier *copier, const Submitter *submitter) {
    bool good = true;
    for (size_t e = 0; e < submitter->entry_count; e++) {
        const AssignmentEntry *entry = &submitter->entries[e];
        if (entry->with_documents == NULL ||
            ledger_find_assignment(&copier->store->ledger, entry->assignment) == NULL)
            continue;
        const DocumentList *documents = &entry->with_documents->submission.documents;
        for (size_t i = 0; good && i < documents->count; i++)
            good = write_document(copier, entry->assignment, &documents->items[i]);
    }
    return good;
}

bool sources_write(OutputFolder *output, const Gradebook *book, const Student *student) {
    char *label = escape_file_name(student->person->label);
    Copier copier = {output, book->store, text_format("sources/%s", label)};
    bool good = true;
    for (size_t c = 0; good && c < book->chapter_count; c++)
        good = write_chapter(&copier, book->chapters[c], &student->grades[c]);
    for (size_t i = 0; good && i < student->submitter_count; i++)
        good = write_documents(&copier, student->submitters[i]);
    free(copier.folder);
    free(label);
    return good;
}
