#include "grader/class/intake/document_list.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"

bool path_is_document(const char *path) {
    static const char *const suffixes[] = {".pdf", ".doc", ".docx", ".odt",   ".rtf", ".pages",
                                           ".md",  ".txt", ".tex",  ".ipynb", ".csv", ".xlsx",
                                           ".ods", ".png", ".jpg",  ".jpeg",  ".pptx"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix != NULL && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

void documents_add(DocumentList *list, const char *path, Sha256 sha256) {
    list->items = memory_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (SubmittedDocument){escape_text(path), sha256};
}

DocumentList documents_copy(const DocumentList *list) {
    DocumentList copy = {0};
    for (size_t i = 0; i < list->count; i++)
        documents_add(&copy, list->items[i].path, list->items[i].sha256);
    return copy;
}

void documents_free(DocumentList *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
    *list = (DocumentList){0};
}
