// An exercise is short, so honest answers have much in common. Only what a student added to the
// skeleton is compared, and only what few others wrote counts as evidence. That also keeps the time
// linear in the size of the class: two answers are compared only if they share something rare.
#include "grader/class/policy/similarity.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/tokens.h"

enum {
    FEWEST_OWN_TOKENS = 60,       // Honest students write the same three or four lines.
    FEWEST_OWN_WORDS = 40,        // In comments.
    FEWEST_UNHINTED_TOKENS = 125, // About eight lines. With fewer, honest answers converge.
    FEWEST_FOR_SIMILAR = 40,      // Rare n-grams in common.
    FEWEST_COMMENT_NGRAMS = 8,
    MOST_ANSWERS_WITH_RARE = 6,
    MOST_NGRAMS_A_FILE = 2000, // A longer file is sampled.
    MOST_NAMED = 5,
};
static const double similar_share = 0.7, solution_share = 0.9;

typedef struct {
    Author author;
    uint64_t hash;
    Ngrams ngrams; // Of its structure and its comments.
    size_t rare_count;
    size_t identical_count; // In the first of several identical answers, how many there are.
} ComparedFile;

typedef struct {
    uint64_t ngram;
    size_t answer;
} NgramUse;

struct Similarity {
    const Exercise *exercise;
    // What every student is given: the skeleton, and the solution's code if answers converge.
    Ngrams given_structure, given_comments;
    Ngrams solution_structure, solution_comments; // Without what is given.
    ComparedFile *answers;
    size_t count;
};

static Ngrams own_ngrams(const char *source, NgramKind kind, const Ngrams *given) {
    Ngrams ngrams = ngrams_of(source, kind);
    ngrams_remove(&ngrams, given);
    return ngrams;
}

static void count_uncovered(const SourceToken *token, bool is_covered, void *count) {
    (void)token;
    *(size_t *)count += !is_covered;
}

// Tokens are a fairer measure than n-grams, since a short edit makes many new n-grams.
static size_t count_own_tokens(const char *source, NgramKind kind, const Ngrams *given) {
    size_t count = 0;
    ngrams_cover(source, kind, given, count_uncovered, &count);
    return count;
}

// The code in Markdown text: what lies between backquotes. The caller frees it.
static char *code_in(const char *markdown) {
    Text code = {0};
    for (bool is_code = false; *markdown != '\0'; is_code = !is_code) {
        size_t length = strcspn(markdown, "`");
        if (is_code)
            text_add(&code, "%.*s\n", (int)length, markdown);
        markdown += length + strspn(markdown + length, "`");
    }
    return text_take(&code);
}

bool similarity_answers_converge(const Exercise *exercise) {
    char *hinted = code_in(exercise->hints != NULL ? exercise->hints : "");
    char *all = text_format("%s\n%s", exercise->skeleton, hinted);
    Ngrams given = ngrams_of(all, NGRAMS_OF_CODE);
    size_t left_to_write = count_own_tokens(exercise->solution, NGRAMS_OF_CODE, &given);
    free(given.hashes);
    free(all);
    free(hinted);
    return *exercise->solution != '\0' && left_to_write < FEWEST_UNHINTED_TOKENS;
}

Similarity *similarity_start(const Exercise *exercise) {
    Similarity *similarity = memory_new(1, sizeof *similarity);
    similarity->exercise = exercise;
    similarity->given_structure = ngrams_of(exercise->skeleton, NGRAMS_OF_STRUCTURE);
    similarity->given_comments = ngrams_of(exercise->skeleton, NGRAMS_OF_COMMENTS);
    similarity->solution_structure =
        own_ngrams(exercise->solution, NGRAMS_OF_STRUCTURE, &similarity->given_structure);
    similarity->solution_comments =
        own_ngrams(exercise->solution, NGRAMS_OF_COMMENTS, &similarity->given_comments);
    if (similarity_answers_converge(exercise)) {
        ngrams_add_all(&similarity->given_structure, &similarity->solution_structure);
        similarity->solution_structure.count = 0;
    }
    return similarity;
}

static const char *resemblance_to_solution(const Similarity *similarity, const char *source,
                                           const Ngrams *structure, const Ngrams *comments) {
    size_t code = ngrams_shared(structure, &similarity->solution_structure),
           words = ngrams_shared(comments, &similarity->solution_comments);
    bool has_code = code > 0 && code >= solution_share * similarity->solution_structure.count;
    bool has_comments =
        words >= FEWEST_COMMENT_NGRAMS && 2 * words >= similarity->solution_comments.count;
    if (!has_code && !has_comments)
        return NULL;
    if (tokens_hash(source) == tokens_hash(similarity->exercise->solution))
        return "is the published solution, word for word";
    return has_comments ? "has the published solution's comments"
                        : "has the published solution's code, apart from names and comments";
}

static void add_sample(Ngrams *to, Ngrams all) {
    all.count = all.count < MOST_NGRAMS_A_FILE ? all.count : MOST_NGRAMS_A_FILE;
    ngrams_add_all(to, &all);
}

// Where the student's own code is enough to compare, comments cannot hide that it is identical.
static void add_answer(Similarity *similarity, Author author, const char *source,
                       const Ngrams *structure, const Ngrams *comments) {
    size_t code = count_own_tokens(source, NGRAMS_OF_STRUCTURE, &similarity->given_structure);
    size_t words = count_own_tokens(source, NGRAMS_OF_COMMENTS, &similarity->given_comments);
    bool has_own_code = code >= FEWEST_OWN_TOKENS;
    if (!has_own_code && words < FEWEST_OWN_WORDS)
        return;
    ComparedFile answer = {.author = author,
                           .hash = has_own_code ? tokens_hash_code(source) : tokens_hash(source)};
    if (has_own_code)
        add_sample(&answer.ngrams, *structure);
    add_sample(&answer.ngrams, *comments);
    similarity->answers = memory_grow(similarity->answers, similarity->count, sizeof answer);
    similarity->answers[similarity->count++] = answer;
}

void similarity_add(Similarity *similarity, Author author, const char *source) {
    Ngrams structure = own_ngrams(source, NGRAMS_OF_STRUCTURE, &similarity->given_structure);
    Ngrams comments = own_ngrams(source, NGRAMS_OF_COMMENTS, &similarity->given_comments);
    const char *resemblance = resemblance_to_solution(similarity, source, &structure, &comments);
    if (resemblance != NULL)
        notes_add(author.notes, NOTE_LIKE_SOLUTION, "%s: %s", similarity->exercise->name,
                  resemblance);
    else
        add_answer(similarity, author, source, &structure, &comments);
    free(structure.hashes);
    free(comments.hashes);
}

static bool are_teammates(const ComparedFile *a, const ComparedFile *b) {
    return a->author.team != NULL && b->author.team != NULL &&
           strcmp(a->author.team, b->author.team) == 0;
}

static int by_hash(const void *a, const void *b) {
    const ComparedFile *left = a, *right = b;
    return left->hash != right->hash ? (left->hash > right->hash ? 1 : -1)
                                     : strcmp(left->author.label, right->author.label);
}

// A flag's id depends on its text. So that a dismissal lasts as the class grows, a flag names one
// other student and has no figure in it.
static void note_pair(const Similarity *similarity, const ComparedFile *answer,
                      const ComparedFile *other, const char *resemblance) {
    Note *note = notes_add(answer->author.notes, NOTE_SIMILAR, "%s: %s %s",
                           similarity->exercise->name, resemblance, other->author.label);
    note->other = other->author.label;
}

// Returns the first answer in the group that is not by the same student or team, or NULL.
static const ComparedFile *find_stranger(const ComparedFile *answer, const ComparedFile *group) {
    for (const ComparedFile *other = group; other < group + group->identical_count; other++)
        if (other != answer && !are_teammates(answer, other))
            return other;
    return NULL;
}

// Flags each answer in `group` as being like one in `others`, which may be the same group.
static void note_groups(const Similarity *similarity, const ComparedFile *group,
                        const ComparedFile *others) {
    for (const ComparedFile *answer = group; answer < group + group->identical_count; answer++) {
        const ComparedFile *other = find_stranger(answer, others);
        if (other != NULL)
            note_pair(similarity, answer, other,
                      group == others ? "identical, apart from spacing and comments, to the file of"
                                      : "shares most of its unusual code or comments with");
    }
}

static void find_identical(Similarity *similarity) {
    qsort(similarity->answers, similarity->count, sizeof(ComparedFile), by_hash);
    for (size_t first = 0, end = 0; first < similarity->count; first = end) {
        while (end < similarity->count &&
               similarity->answers[end].hash == similarity->answers[first].hash)
            end++;
        similarity->answers[first].identical_count = end - first;
        note_groups(similarity, &similarity->answers[first], &similarity->answers[first]);
    }
}

static int by_ngram(const void *a, const void *b) {
    const NgramUse *left = a, *right = b;
    if (left->ngram != right->ngram)
        return left->ngram > right->ngram ? 1 : -1;
    return (left->answer > right->answer) - (left->answer < right->answer);
}

typedef struct {
    NgramUse *items;
    size_t count;
} NgramIndex;

static void add_use(NgramIndex *index, uint64_t ngram, size_t answer) {
    index->items = memory_grow(index->items, index->count, sizeof(NgramUse));
    index->items[index->count++] = (NgramUse){ngram, answer};
}

static void sort_index(NgramIndex *index) {
    if (index->count > 0)
        qsort(index->items, index->count, sizeof(NgramUse), by_ngram);
}

// Lists which answers have each rare n-gram, sorted by n-gram.
static NgramIndex index_rare_ngrams(Similarity *similarity) {
    NgramIndex all = {0};
    for (size_t a = 0; a < similarity->count; a++)
        for (size_t g = 0;
             g < similarity->answers[a].ngrams.count && similarity->answers[a].identical_count > 0;
             g++)
            add_use(&all, similarity->answers[a].ngrams.hashes[g], a);
    sort_index(&all);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].ngram == all.items[first].ngram)
            end++;
        for (size_t i = first; i < end && end - first <= MOST_ANSWERS_WITH_RARE; i++) {
            similarity->answers[all.items[i].answer].rare_count++;
            all.items[kept++] = all.items[i];
        }
    }
    all.count = kept;
    return all;
}

static size_t first_use(const NgramIndex *index, uint64_t ngram) {
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->items[middle].ngram < ngram)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// `shared` has a count for each answer, all zero before and after.
static void note_similar(const Similarity *similarity, const NgramIndex *rare,
                         const ComparedFile *answer, size_t *shared) {
    NgramIndex others = {0};
    for (size_t g = 0; g < answer->ngrams.count; g++) {
        uint64_t ngram = answer->ngrams.hashes[g];
        for (size_t i = first_use(rare, ngram); i < rare->count && rare->items[i].ngram == ngram;
             i++)
            if (shared[rare->items[i].answer]++ == 0)
                add_use(&others, ngram, rare->items[i].answer);
    }
    for (size_t i = 0, named = 0; i < others.count; i++) {
        const ComparedFile *other = &similarity->answers[others.items[i].answer];
        size_t common = shared[others.items[i].answer];
        size_t smaller =
            other->rare_count < answer->rare_count ? other->rare_count : answer->rare_count;
        shared[others.items[i].answer] = 0;
        if (other != answer && common >= FEWEST_FOR_SIMILAR && common >= similar_share * smaller &&
            named++ < MOST_NAMED)
            note_groups(similarity, answer, other);
    }
    free(others.items);
}

void similarity_finish(Similarity *similarity) {
    if (similarity->count > 0)
        find_identical(similarity);
    NgramIndex rare = index_rare_ngrams(similarity);
    size_t *shared = memory_new(similarity->count, sizeof *shared);
    for (size_t a = 0; a < similarity->count; a++) {
        if (similarity->answers[a].rare_count > 0)
            note_similar(similarity, &rare, &similarity->answers[a], shared);
        free(similarity->answers[a].ngrams.hashes);
    }
    void *owned[] = {shared,
                     rare.items,
                     similarity->answers,
                     similarity->given_structure.hashes,
                     similarity->given_comments.hashes,
                     similarity->solution_structure.hashes,
                     similarity->solution_comments.hashes,
                     similarity};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}
