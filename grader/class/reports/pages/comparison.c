#include "grader/class/reports/pages/comparison.h"

#include <stdlib.h>

#include "common/base/memory.h"
#include "grader/class/policy/flags.h"
#include "grader/class/reports/pages/document.h"
#include "grader/class/reports/pages/html.h"
#include "grader/class/reports/pages/listing.h"
#include "grader/class/reports/pages/view.h"
#include "grader/class/support/tokens.h"

typedef struct {
    const char *id;
    const char *title;
    char *source;
} Side;

// For each line of a listing, how many of its tokens lie in what both files have.
typedef struct {
    int tokens[LISTING_MOST_LINES + 1], shared[LISTING_MOST_LINES + 1];
} LineCounts;

char *comparison_path(const Gradebook *book, const Student *student, const Note *note) {
    bool compares = note->kind == NOTE_LIKE_SOLUTION || note->other != NULL;
    if (!compares || note_chapter(book, note) < 0)
        return NULL;
    return text_format("compare/%s.html", flag_id(student, note).chars);
}

static void count_token(const SourceToken *token, bool is_covered, void *context) {
    LineCounts *counts = context;
    if (token->line <= LISTING_MOST_LINES) {
        counts->tokens[token->line]++;
        counts->shared[token->line] += is_covered;
    }
}

static void count_shared(LineCounts *counts, NgramKind kind, const char *source, const char *other,
                         const char *skeleton) {
    Ngrams theirs = ngrams_of(other, kind), given = ngrams_of(skeleton, kind);
    ngrams_remove(&theirs, &given);
    ngrams_cover(source, kind, &theirs, count_token, counts);
    free(theirs.hashes);
    free(given.hashes);
}

static void add_side(Document *page, const Side *side, const Side *other, const char *skeleton) {
    LineCounts *counts = memory_new(1, sizeof *counts);
    count_shared(counts, NGRAMS_OF_STRUCTURE, side->source, other->source, skeleton);
    count_shared(counts, NGRAMS_OF_COMMENTS, side->source, other->source, skeleton);
    bool is_shared[LISTING_MOST_LINES + 1];
    for (size_t line = 0; line < COUNT_OF(is_shared); line++)
        is_shared[line] = 2 * counts->shared[line] > counts->tokens[line];
    html_add(&page->text, "<section><h2>%s</h2>\n", side->title);
    listing_add(page,
                &(Listing){.id = side->id, .source = side->source, .is_highlighted = is_shared});
    html_add(&page->text, "</section>\n");
    free(counts);
}

static Side side_of(const char *id, const Gradebook *book, const Student *student, long chapter) {
    char *source = listing_text_of_grade(book, &student->grades[chapter]);
    return (Side){id, student->person->label, source != NULL ? source : text_copy("")};
}

char *comparison_page(const Gradebook *book, const Student *student, const Note *note) {
    long chapter = note_chapter(book, note);
    const Exercise *exercise = book->chapters[chapter];
    long other = note->other != NULL ? roster_find(&book->roster, note->other) : ROSTER_NOBODY;
    Side left = side_of("left", book, student, chapter);
    Side right = other >= 0 ? side_of("right", book, &book->students[other], chapter)
                            : (Side){"right", "The solution", listing_text(exercise->solution)};
    char *title = text_format("Similar code in %s", exercise->name);
    Document page = document_start(DOCUMENT_HTML, title);
    document_paragraph(&page, "", "%s, %s.", left.title, note->text);
    document_paragraph(&page, "faint",
                       "A highlighted line is in both files, apart from names, and is new or next "
                       "to a change from the skeleton. %s",
                       flag_descriptions[note->kind].advice);
    html_add(&page.text, "<div class=pair>\n");
    add_side(&page, &left, &right, exercise->skeleton);
    add_side(&page, &right, &left, exercise->skeleton);
    html_add(&page.text, "</div>\n");
    free(title);
    free(left.source);
    free(right.source);
    return document_finish(&page);
}
