#include "grader/engine/core/function_list.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/string_list.h"

static size_t find_or_add(FunctionList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return i;
    list->items = memory_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count] =
        (GradedFunction){.name = text_copy(name),
                         .has_cases = {[CRITERION_OUTPUT] = true, [CRITERION_SAFETY] = true}};
    return list->count++;
}

static size_t function_of_case(FunctionList *list, const Chapter *chapter, int index,
                               const char *skeleton) {
    const Case *test = &chapter->cases[index];
    if (test->function != NULL)
        return find_or_add(list, test->function);
    char *word = text_format("%.*s", (int)strcspn(test->name, " ,"), test->name);
    char *call = text_format("%s(", word);
    size_t function = index == 0 || strstr(skeleton, call) != NULL ? find_or_add(list, word)
                                                                   : list->of_case[index - 1];
    free(call);
    free(word);
    return function;
}

// Where no function has a case for a criterion, they all share it.
static void share_unclaimed(FunctionList *list, Criterion criterion) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].has_cases[criterion])
            return;
    for (size_t i = 0; i < list->count; i++)
        list->items[i].has_cases[criterion] = true;
}

static void mark_openmp_functions(FunctionList *list, const Chapter *chapter) {
    StringList names = {0};
    strings_split(&names, chapter->openmp_functions);
    for (size_t i = 0; i < list->count; i++)
        list->items[i].uses_openmp = strings_find(&names, list->items[i].name) >= 0;
    strings_free(&names);
}

FunctionList function_list_of(const Chapter *chapter, const char *skeleton) {
    FunctionList list = {.of_case = memory_new(chapter->case_count, sizeof(size_t))};
    for (int i = 0; i < chapter->case_count; i++) {
        const Case *test = &chapter->cases[i];
        list.of_case[i] = function_of_case(&list, chapter, i, skeleton);
        bool *has_cases = list.items[list.of_case[i]].has_cases;
        has_cases[CRITERION_TECHNIQUE] |= test->technique != NULL;
        has_cases[CRITERION_SPEED] |= test->use == USE_TIMED || test->use == USE_MODELLED;
    }
    share_unclaimed(&list, CRITERION_TECHNIQUE);
    share_unclaimed(&list, CRITERION_SPEED);
    mark_openmp_functions(&list, chapter);
    return list;
}

void function_list_free(FunctionList *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        verdict_free(&list->items[i].verdict);
    }
    free(list->items);
    free(list->of_case);
    *list = (FunctionList){0};
}
