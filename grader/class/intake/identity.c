#include "grader/class/intake/identity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "grader/class/support/escape.h"

const char *const layout_names[LAYOUT_KINDS] = {"plain", "moodle", "blackboard", "gradescope",
                                                "canvas"};

Identity identity_new(LayoutKind layout, const char *id, const char *name) {
    return (Identity){.layout = layout,
                      .id = escape_text(id),
                      .name = escape_text(name),
                      .email = text_copy(""),
                      .student_id = text_copy("")};
}

void identity_set(char **field, const char *value) {
    if (value != NULL && *value != '\0') {
        free(*field);
        *field = escape_text(value);
    }
}

void identity_free(Identity *identity) {
    free(identity->id);
    free(identity->name);
    free(identity->email);
    free(identity->student_id);
}

char *name_normalise(const char *name) {
    Text normal = {0};
    size_t digits = strspn(name, "0123456789");
    bool is_number =
        digits > 0 && (!name[digits] ||
                       (name[digits] == '.' && !name[digits + 1 + strspn(name + digits + 1, "0")]));
    if (is_number)
        return text_format("%.*s", (int)(digits - strspn(name, "0")), name + strspn(name, "0"));
    for (const unsigned char *c = (const unsigned char *)name; *c != '\0'; c++)
        if (isalnum(*c) || *c >= 0x80)
            text_add_bytes(&normal, &(char){tolower(*c)}, 1);
    return text_take(&normal);
}
