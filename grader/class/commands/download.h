// The first half of `grader class`: reads a download, completes it from Moodle's worksheet or a
// file of times, and records it in the ledger.
#pragma once

#include "grader/class/commands/session.h"

bool download_record(Session *session);
