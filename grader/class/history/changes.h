// Compares the gradebook with the grades that were last published, and says why each one differs.
#pragma once

#include "grader/class/policy/gradebook.h"

// Adds a grade event for each cell that is new, different or gone. An event without a reason is no
// change to a grade: it only keeps the ledger's copy of the cell complete.
void changes_record(Ledger *ledger, const Gradebook *book);

// Prints the changes among the events from index `first` on. They must be grade events.
void changes_print(const Ledger *ledger, size_t first);
// Whether there are any.
bool changes_exist(const Ledger *ledger, size_t first);
