// Gradescope's submission_metadata.yml, the only file that says who owns each folder of a download.
#pragma once

#include <time.h>

#include "common/base/text.h"
#include "grader/class/support/string_map.h"

// A string that the file does not give is NULL.
typedef struct {
    char *name;
    char *student_id;
    char *email;
} GradescopeMember;

typedef struct {
    time_t submitted_at; // 0 if it is not known.
    GradescopeMember *members;
    size_t member_count;
} GradescopeFolder;

// Starts as {0}.
typedef struct {
    GradescopeFolder *folders;
    size_t count;
    StringMap index_by_name;
} GradescopeMetadata;

// On failure `error` says why. Either way the caller frees the metadata.
bool gradescope_metadata_read(const char *yaml, size_t length, GradescopeMetadata *metadata,
                              Text *error);
// `name` is such as "submission_12". NULL if the file does not list it.
const GradescopeFolder *gradescope_metadata_find(const GradescopeMetadata *metadata,
                                                 const char *name);
void gradescope_metadata_free(GradescopeMetadata *metadata);
