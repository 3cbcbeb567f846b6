#include "grader/class/reports/pages/document.h"

#include <stdlib.h>

#include "grader/class/reports/pages/html.h"

Document document_start(DocumentFormat format, const char *title) {
    Document document = {.format = format};
    if (format == DOCUMENT_HTML)
        html_start(&document.text, title);
    else
        text_add(&document.text, "%s\n\n", title);
    return document;
}

void document_heading(Document *document, const char *id, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *words = text_format_list(format, arguments);
    va_end(arguments);
    if (document->format == DOCUMENT_HTML)
        html_add(&document->text, "<h2 id=\"%s\">%s</h2>\n", id, words);
    else
        text_add(&document->text, "\n==== %s ====\n\n", words);
    free(words);
}

void document_paragraph(Document *document, const char *style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *words = text_format_list(format, arguments);
    va_end(arguments);
    if (document->format == DOCUMENT_HTML)
        html_add(&document->text, "<p class=\"%s\">%s</p>\n", style, words);
    else
        text_add(&document->text, "%s\n\n", words);
    free(words);
}

void document_block(Document *document, const char *text) {
    if (document->format == DOCUMENT_HTML)
        html_add(&document->text, "<pre>%s</pre>\n", text);
    else
        text_add(&document->text, "%s\n", text);
}

char *document_finish(Document *document) {
    if (document->format == DOCUMENT_HTML)
        html_finish(&document->text, false);
    return text_take(&document->text);
}
