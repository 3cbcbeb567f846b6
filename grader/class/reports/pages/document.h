// Headings and paragraphs that are written either as a web page or as plain text.
#pragma once

#include "common/base/text.h"

typedef enum { DOCUMENT_HTML, DOCUMENT_TEXT } DocumentFormat;

typedef struct {
    DocumentFormat format;
    Text text;
} Document;

Document document_start(DocumentFormat format, const char *title);
// `id` is what a link to the heading has after its #.
void document_heading(Document *document, const char *id, const char *format, ...) PRINTF_LIKE(3);
// `style` is a class of page.css, or "".
void document_paragraph(Document *document, const char *style, const char *format, ...)
    PRINTF_LIKE(3);
// Text whose spaces and line breaks matter.
void document_block(Document *document, const char *text);
// The caller frees the result.
char *document_finish(Document *document);
