#include "grader/class/package/redact.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

typedef struct {
    const Bundle *bundle;
    const char *path;
    Text out;
    bool keep_debrief;
    size_t debrief_depth; // Of its heading, while we are in it.
    size_t fence;         // How many backticks opened the block that we are in.
    bool dropping_block;
} Redaction;

// `target` is relative to the page, and ends at the first of `ends`.
static bool is_missing(const Redaction *redaction, const char *target, const char *ends) {
    if (redaction->bundle == NULL)
        return false;
    int length = strcspn(target, ends);
    if (memchr(target, '.', length) == NULL || memchr(target, ':', length) != NULL)
        return false; // A place on this page, a web address, or code such as calls[i](x).
    int folder = (int)(file_name(redaction->path) - redaction->path);
    for (; folder > 0 && text_starts_with(target, "../"); target += 3, length -= 3)
        for (folder--; folder > 0 && redaction->path[folder - 1] != '/';)
            folder--;
    length -= length > 0 && target[length - 1] == '/';
    char *path = text_format("%.*s%.*s", folder, redaction->path, length, target);
    bool missing = !bundle_has(redaction->bundle, path);
    free(path);
    return missing;
}

// A link to a missing file becomes its text. `line` does not hold the link's start if the text
// began on an earlier line, which is why the bracket is looked for in what was already kept.
static void add_prose(Redaction *redaction, const char *line) {
    Text *out = &redaction->out;
    for (const char *middle; (middle = strstr(line, "](")) != NULL;) {
        text_add_bytes(out, line, middle - line);
        char *start = strrchr(out->chars, '[');
        const char *end = strchr(middle, ')');
        if (start != NULL && end != NULL && is_missing(redaction, middle + 2, "#)")) {
            memmove(start, start + 1, strlen(start));
            out->length--;
            text_add(out, " (not in this copy)");
            line = end + 1;
        } else {
            text_add(out, "](");
            line = middle + 2;
        }
    }
    text_add(out, "%s", line);
}

// Returns whether the line is part of a fenced block.
static bool follow_fence(Redaction *redaction, const char *line) {
    line += strspn(line, " ");
    size_t ticks = strspn(line, "`");
    if (redaction->fence > 0) {
        redaction->fence = ticks >= redaction->fence ? 0 : redaction->fence;
        return true;
    }
    redaction->fence = ticks >= 3 ? ticks : 0;
    const char include[] = "{literalinclude} ";
    redaction->dropping_block = ticks >= 3 && text_starts_with(line + ticks, include) &&
                                is_missing(redaction, line + ticks + strlen(include), "\r\n");
    return ticks >= 3;
}

static void follow_heading(Redaction *redaction, const char *line) {
    size_t depth = strspn(line, "#");
    if (depth == 0 || line[depth] != ' ')
        return;
    if (depth <= redaction->debrief_depth)
        redaction->debrief_depth = 0;
    if (!redaction->keep_debrief && redaction->debrief_depth == 0 && strcasestr(line, "debrief")) {
        redaction->debrief_depth = depth;
        text_add(&redaction->out,
                 "%s\nThis part comes with the solution, when your instructor "
                 "releases it.\n\n",
                 line);
    }
}

static void add_line(Redaction *redaction, const char *line) {
    bool is_fenced = follow_fence(redaction, line);
    if (!is_fenced)
        follow_heading(redaction, line);
    if (redaction->debrief_depth > 0 || redaction->dropping_block)
        return;
    if (is_fenced)
        text_add(&redaction->out, "%s", line);
    else
        add_prose(redaction, line);
}

char *redact_page(const char *page, const char *path, const Bundle *bundle, bool keep_debrief) {
    Redaction redaction = {.bundle = bundle, .path = path, .keep_debrief = keep_debrief};
    while (*page != '\0') {
        int length = (int)strcspn(page, "\n");
        char *line = text_format("%.*s\n", length, page);
        add_line(&redaction, line);
        free(line);
        page += length + (page[length] != '\0');
    }
    return text_take(&redaction.out);
}
