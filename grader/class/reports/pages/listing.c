#include "grader/class/reports/pages/listing.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/reports/pages/html.h"
#include "grader/class/support/escape.h"

static char *read_counted_file(const Gradebook *book, const Grade *grade) {
    if (grade->counted == NULL)
        return NULL;
    char *path = store_file_path(book->store, &grade->counted->file.sha256);
    char *bytes = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    free(path);
    return bytes;
}

// A compiler ends a line at \n, at \r\n and at \r.
char *listing_text(const char *bytes) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    Text lines = {0};
    const char *at =
        bytes + (text_starts_with(bytes, byte_order_mark) ? strlen(byte_order_mark) : 0);
    while (*at != '\0') {
        size_t length = strcspn(at, "\r\n");
        text_add(&lines, "%.*s\n", (int)length, at);
        at += length;
        at += *at == '\r';
        at += *at == '\n';
    }
    char *escaped = escape_text(text_chars(&lines));
    text_free(&lines);
    return escaped;
}

char *listing_text_of_grade(const Gradebook *book, const Grade *grade) {
    char *bytes = read_counted_file(book, grade);
    char *text = bytes != NULL ? listing_text(bytes) : NULL;
    free(bytes);
    return text;
}

static void add_line(Document *document, const Listing *listing, int number, const char *line) {
    bool is_highlighted = listing->is_highlighted != NULL && listing->is_highlighted[number];
    if (document->format == DOCUMENT_HTML)
        html_add(&document->text, "<div id=\"%s-%d\"%s><span>%d</span><code>%s</code></div>\n",
                 listing->id, number, is_highlighted ? " class=shared" : "", number, line);
    else
        text_add(&document->text, "%4d | %s\n", number, line);
}

static void add_findings(Document *document, const VerdictRecord *record, int number) {
    for (size_t i = 0; record != NULL && i < record->finding_count; i++) {
        const RecordFinding *finding = &record->findings[i];
        const char *severity = finding->is_fault ? "fault" : "note";
        if (finding->line != number)
            continue;
        if (document->format == DOCUMENT_HTML)
            html_add(&document->text, "<p class=%s><b>%s:</b> %s</p>\n", severity, severity,
                     finding->text);
        else
            text_add(&document->text, "     ^ %s: %s\n", severity, finding->text);
    }
}

void listing_add(Document *document, const Listing *listing) {
    bool is_html = document->format == DOCUMENT_HTML;
    if (is_html)
        html_add(&document->text, "<div class=listing id=\"%s\">\n", listing->id);
    const char *at = listing->source;
    for (int number = 1; *at != '\0' && number <= LISTING_MOST_LINES; number++) {
        size_t length = strcspn(at, "\n");
        char *line = text_format("%.*s", (int)length, at);
        add_line(document, listing, number, line);
        add_findings(document, listing->record, number);
        free(line);
        at += length + 1;
    }
    text_add(&document->text, is_html ? "</div>\n" : "\n");
    if (*at != '\0')
        document_paragraph(document, "faint", "Only the first %d lines are shown.",
                           LISTING_MOST_LINES);
}
