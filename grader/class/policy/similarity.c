// An exercise is short, so honest answers have much in common. Only what a student added to the
// skeleton is compared, and only what few others wrote counts as evidence. That also keeps the time
// linear in the size of the class: two answers are compared only if they share something rare.
#include "grader/class/policy/similarity.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/tokens.h"

enum {
    FEWEST_OWN_BYTES = 200,    // Honest students write the same two or three lines.
    FEWEST_FOR_IDENTICAL = 30, // N-grams that are not in the skeleton.
    FEWEST_FOR_SIMILAR = 40,   // Rare n-grams in common.
    FEWEST_FOR_SOLUTION = 80,  // In a shorter solution, the same structure can arise by chance.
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
    Ngrams skeleton_structure, skeleton_comments, solution_structure, solution_comments;
    ComparedFile *answers;
    size_t count;
};

static Ngrams own_ngrams(const char *source, NgramKind kind, const Ngrams *skeleton) {
    Ngrams ngrams = ngrams_of(source, kind);
    ngrams_remove(&ngrams, skeleton);
    return ngrams;
}

// Counts whole lines, since a short edit makes many n-grams that overlap the skeleton.
static bool adds_enough(const char *source, const char *skeleton) {
    size_t own_bytes = 0, skeleton_bytes = strlen(skeleton);
    while (own_bytes < FEWEST_OWN_BYTES && *(source += strspn(source, " \t\r\n")) != '\0') {
        size_t length = strcspn(source, "\r\n");
        if (memmem(skeleton, skeleton_bytes, source, length) == NULL)
            own_bytes += length;
        source += length;
    }
    return own_bytes >= FEWEST_OWN_BYTES;
}

Similarity *similarity_start(const Exercise *exercise) {
    Similarity *similarity = memory_new(1, sizeof *similarity);
    similarity->exercise = exercise;
    similarity->skeleton_structure = ngrams_of(exercise->skeleton, NGRAMS_OF_STRUCTURE);
    similarity->skeleton_comments = ngrams_of(exercise->skeleton, NGRAMS_OF_COMMENTS);
    similarity->solution_structure =
        own_ngrams(exercise->solution, NGRAMS_OF_STRUCTURE, &similarity->skeleton_structure);
    similarity->solution_comments =
        own_ngrams(exercise->solution, NGRAMS_OF_COMMENTS, &similarity->skeleton_comments);
    return similarity;
}

static const char *resemblance_to_solution(const Similarity *similarity, uint64_t hash,
                                           const Ngrams *structure, const Ngrams *comments) {
    size_t code = ngrams_shared(structure, &similarity->solution_structure),
           words = ngrams_shared(comments, &similarity->solution_comments);
    if (*similarity->exercise->solution != '\0' &&
        hash == tokens_hash(similarity->exercise->solution))
        return "is the published solution, word for word";
    if (words >= FEWEST_COMMENT_NGRAMS && 2 * words >= similarity->solution_comments.count)
        return "has the published solution's comments";
    if (code >= FEWEST_FOR_SOLUTION &&
        code >= solution_share * similarity->solution_structure.count)
        return "has the published solution's code, apart from names and comments";
    return NULL;
}

void similarity_add(Similarity *similarity, Author author, const char *source) {
    ComparedFile answer = {.author = author, .hash = tokens_hash(source)};
    Ngrams structure = own_ngrams(source, NGRAMS_OF_STRUCTURE, &similarity->skeleton_structure);
    Ngrams comments = own_ngrams(source, NGRAMS_OF_COMMENTS, &similarity->skeleton_comments);
    const char *resemblance =
        resemblance_to_solution(similarity, answer.hash, &structure, &comments);
    if (resemblance != NULL) {
        notes_add(author.notes, NOTE_LIKE_SOLUTION, "%s: %s", similarity->exercise->name,
                  resemblance);
    } else if (structure.count + comments.count >= FEWEST_FOR_IDENTICAL &&
               adds_enough(source, similarity->exercise->skeleton)) {
        size_t of_structure =
            structure.count < MOST_NGRAMS_A_FILE ? structure.count : MOST_NGRAMS_A_FILE;
        size_t of_comments =
            comments.count < MOST_NGRAMS_A_FILE ? comments.count : MOST_NGRAMS_A_FILE;
        answer.ngrams = (Ngrams){memory_new(of_structure + of_comments, sizeof(uint64_t)),
                                 of_structure + of_comments};
        for (size_t i = 0; i < answer.ngrams.count; i++)
            answer.ngrams.hashes[i] =
                i < of_structure ? structure.hashes[i] : comments.hashes[i - of_structure];
        similarity->answers = memory_grow(similarity->answers, similarity->count, sizeof answer);
        similarity->answers[similarity->count++] = answer;
    }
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

static void note_identical(const Similarity *similarity, const ComparedFile *group, size_t count) {
    for (const ComparedFile *answer = group; answer < group + count; answer++) {
        Text others = {0};
        size_t named = 0, i = 0;
        for (; i < count && named < MOST_NAMED; i++)
            if (&group[i] != answer && !are_teammates(answer, &group[i]))
                text_add(&others, "%s%s", named++ ? ", " : "", group[i].author.label);
        if (i < count)
            text_add(&others, " (%zu such files in all)", count);
        if (named > 0)
            notes_add(answer->author.notes, NOTE_SIMILAR,
                      "%s: identical, apart from spacing, to the file of %s",
                      similarity->exercise->name, others.chars);
        text_free(&others);
    }
}

static void find_identical(Similarity *similarity) {
    qsort(similarity->answers, similarity->count, sizeof(ComparedFile), by_hash);
    for (size_t first = 0, end = 0; first < similarity->count; first = end) {
        while (end < similarity->count &&
               similarity->answers[end].hash == similarity->answers[first].hash)
            end++;
        similarity->answers[first].identical_count = end - first;
        note_identical(similarity, &similarity->answers[first], end - first);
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
            notes_add(answer->author.notes, NOTE_SIMILAR,
                      "%s: shares %zu%% of its unusual code and comments with %s",
                      similarity->exercise->name, 100 * common / answer->rare_count,
                      other->author.label);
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
                     similarity->skeleton_structure.hashes,
                     similarity->skeleton_comments.hashes,
                     similarity->solution_structure.hashes,
                     similarity->solution_comments.hashes,
                     similarity};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}
