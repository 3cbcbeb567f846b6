// Who sent a submission, as one course system names them.
#pragma once

#include <stdbool.h>

// The course system that a download came from, which decides how its files are named.
typedef enum {
    LAYOUT_PLAIN,
    LAYOUT_MOODLE,
    LAYOUT_BLACKBOARD,
    LAYOUT_GRADESCOPE,
    LAYOUT_CANVAS,
    LAYOUT_KINDS,
} LayoutKind;

extern const char *const layout_names[LAYOUT_KINDS];

// Each string is escaped as by escape_text, and is "" if it is not known.
typedef struct {
    LayoutKind layout;
    char *id; // Unique within the layout.
    char *name;
    char *email;
    char *student_id;  // The institution's.
    bool has_namesake; // Another student in the same download has the same name.
} Identity;

Identity identity_new(LayoutKind layout, const char *id, const char *name);
Identity identity_copy(const Identity *identity);
// Sets one of an identity's strings, unless `value` is NULL or "".
void identity_set(char **field, const char *value);
void identity_free(Identity *identity);

// Whether two names are equal once they are normalised as below. An empty name equals none.
bool name_is_same(const char *a, const char *b);

// Canvas hides who sent it. Its id is then not a user's id.
bool identity_is_anonymous(const Identity *identity);

// For comparing names and ids: a copy without letter case, spaces, punctuation, or the zeros that
// a spreadsheet adds to or drops from a number. The caller frees it.
char *name_normalise(const char *name);
