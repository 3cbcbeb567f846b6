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

Identity identity_copy(const Identity *identity) {
    return (Identity){
        identity->layout,           text_copy(identity->id),         text_copy(identity->name),
        text_copy(identity->email), text_copy(identity->student_id), identity->has_namesake};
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

bool identity_is_anonymous(const Identity *identity) {
    return identity->layout == LAYOUT_CANVAS && text_starts_with(identity->name, "anon_") &&
           strcmp(identity->name + strlen("anon_"), identity->id) == 0;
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

bool name_is_same(const char *a, const char *b) {
    char *normal_a = name_normalise(a), *normal_b = name_normalise(b);
    bool same = *normal_a != '\0' && strcmp(normal_a, normal_b) == 0;
    free(normal_a);
    free(normal_b);
    return same;
}
