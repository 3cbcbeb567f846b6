// Known failures of set-up: the words by which each shows itself, its cause and its cure.
#pragma once

#include <stdbool.h>

// Prints the cause and cure of the first failure that the message shows, if it shows one.
bool known_errors_explain(const char *message);
