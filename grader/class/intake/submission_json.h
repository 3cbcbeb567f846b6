// The JSON forms of submissions. The ledger stores files and identities in these forms too.
#pragma once

#include <jansson.h>

#include "common/base/sha256.h"
#include "grader/class/intake/identity.h"
#include "grader/class/intake/submission.h"
#include "grader/class/support/json_field.h"

// Reads the hashes in submission.json, which `make submit` writes. A student can edit that file, so
// it is only used for a flag, and an invalid entry is kept as a hash that matches no file.
void manifest_read_hashes(const char *text, StringList *hashes);

// Hashes a canonical JSON form of the download. Ledgers store the result, so it must not change.
Sha256 download_hash(const Download *download);

// These values are Jansson objects, to which the caller may add members.
json_t *submitted_file_to_json(const SubmittedFile *file);
json_t *identity_to_json(const Identity *identity);
json_t *ungraded_to_json(const UngradedChapters *list);

SubmittedFile submitted_file_from_json(const JsonField *object);
Identity identity_from_json(const JsonField *object);
UngradedChapters ungraded_from_json(JsonField object);

// NULL for an empty list.
json_t *documents_to_json(const DocumentList *list);
DocumentList documents_from_json(JsonField array);
