// Records in the ledger each change to the course file, the roster, overrides.csv and marks.csv.
// The files themselves still give the rules: the ledger says when each one appeared.
#pragma once

#include "grader/class/ledger/store.h"

extern const char course_file_source[]; // The `source` of a setting's RuleEvent.

// `has_download` is as in RuleEvent. On failure `error` says which file is wrong.
bool rule_log_update(ResultsStore *store, const Course *course, bool has_download, Text *error);
