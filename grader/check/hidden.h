// Hidden cases: more cases for a chapter, which only the instructor has. They are in the private
// folder, as hidden/NAME.c. See book/appendix-private.md.
//
//     #include "check.c" // The chapter's own.
//     #include "grader/check/hidden.h"
//
//     static const Case hidden[] = {{"add", check_add, .sizes = {4097}}};
//     const HiddenCases hidden_cases = {hidden, COUNT_OF(hidden)};
#pragma once

#include "grader/check/check.h"

typedef struct {
    const Case *cases; // None may be timed or modelled.
    int count;
} HiddenCases;
