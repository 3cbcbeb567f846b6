// Files that a person marks, such as a report. Each is in the results folder, under its hash.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/base/sha256.h"

enum { DOCUMENT_LIMIT_BYTES = 32 << 20, MOST_DOCUMENTS = 50 };

typedef struct {
    char *path; // Within the submission, escaped as by escape_text.
    Sha256 sha256;
} SubmittedDocument;

// Starts as {0}.
typedef struct {
    SubmittedDocument *items;
    size_t count;
} DocumentList;

// Whether the name ends like that of a text, a table or a picture.
bool path_is_document(const char *path);

void documents_add(DocumentList *list, const char *path, Sha256 sha256);
DocumentList documents_copy(const DocumentList *list);
void documents_free(DocumentList *list);
