// Known failures of set-up: the messages that identify each, its cause and its fix.
#pragma once

#include <stdbool.h>

// Prints the cause and fix of the first failure that the message shows, if it shows one.
bool known_errors_explain(const char *message);
