// The ledger as JSON, version 2, with one event on each line. A field marked ? may be absent.
//
//   {"version": 2, "course"?: PATH, "events": [EVENT]}
#pragma once

#include <stdio.h>

#include "grader/class/ledger/ledger.h"
#include "grader/class/ledger/migration_json.h"

// Adds the file's events to an empty ledger. A file of version 1 is converted, and `migration` is
// then set. On failure `error` names the file and the field.
bool ledger_load(const char *path, Ledger *ledger, Migration *migration, Text *error);

// A failure shows in ferror().
void ledger_print(const Ledger *ledger, FILE *file);
