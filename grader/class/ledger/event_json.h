// An event as JSON: one object with "event" (its kind), "at" (seconds since 1970), "by", and the
// members of its struct in event.h. A member that is false, zero or empty may be left out.
#pragma once

#include "grader/class/ledger/event.h"
#include "grader/class/support/json_field.h"

json_t *event_to_json(const Event *event);
// A problem is recorded in the field. Either way the caller frees the event.
Event *event_from_json(const JsonField *object);

// Equal for events that differ only in their time and author.
Sha256 event_fingerprint(const Event *event);

// Reads a worksheet that was stored as an object. It is left empty if the field is absent.
void worksheet_from_json(JsonField object, Worksheet *worksheet);
