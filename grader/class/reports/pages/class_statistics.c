#include "grader/class/reports/pages/class_statistics.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/ledger/record.h"
#include "grader/engine/score/verdict.h"

static CommonMistake *ensure_mistake(ClassStatistics *statistics, const char *chapter,
                                     const char *kind) {
    for (size_t i = statistics->mistake_count; i-- > 0;) {
        CommonMistake *mistake = &statistics->mistakes[i];
        if (strcmp(mistake->chapter, chapter) == 0 && strcmp(mistake->kind, kind) == 0)
            return mistake;
    }
    statistics->mistakes =
        memory_grow(statistics->mistakes, statistics->mistake_count, sizeof(CommonMistake));
    CommonMistake *mistake = &statistics->mistakes[statistics->mistake_count++];
    *mistake = (CommonMistake){.chapter = chapter, .kind = text_copy(kind)};
    return mistake;
}

static void count_mistakes(ClassStatistics *statistics, const char *chapter,
                           const VerdictRecord *record, const Student *student) {
    for (size_t i = 0; i < record->finding_count; i++) {
        const RecordFinding *finding = &record->findings[i];
        CommonMistake *mistake =
            finding->is_fault ? ensure_mistake(statistics, chapter, finding->kind) : NULL;
        if (mistake == NULL || mistake->last_student == student)
            continue;
        free(mistake->example);
        mistake->example = text_copy(finding->text);
        mistake->last_student = student;
        mistake->student_count++;
    }
}

static void add_timing(TimingRow *row, const Timing *timing, const Student *student) {
    row->is_modelled = timing->modelled;
    row->plain_ratio = timing->plain_ratio;
    row->points = memory_grow(row->points, row->count, sizeof *row->points);
    row->points[row->count++] =
        (TimingPoint){student->person->label, timing->ratio, timing->implausible};
}

static void add_setup(StringList *setups, const VerdictRecord *record) {
    char *setup =
        text_format("Seed %llu; %s; %s; %s; sandbox: %s", (unsigned long long)record->seed,
                    record->ran_on != NULL ? record->ran_on : "", record->machine, record->compiler,
                    record->sandbox != NULL ? record->sandbox : "");
    if (strings_find(setups, setup) < 0)
        strings_add(setups, "%s", setup);
    free(setup);
}

// An insertion sort, which keeps equally common mistakes in the order of their chapters.
static void sort_commonest_first(CommonMistake *mistakes, size_t count) {
    for (size_t i = 1; i < count; i++) {
        CommonMistake moved = mistakes[i];
        size_t at = i;
        for (; at > 0 && mistakes[at - 1].student_count < moved.student_count; at--)
            mistakes[at] = mistakes[at - 1];
        mistakes[at] = moved;
    }
}

ClassStatistics class_statistics_collect(View view) {
    const Gradebook *book = view.book;
    ClassStatistics statistics = {.timing = memory_new(book->chapter_count, sizeof(TimingRow)),
                                  .chapter_count = book->chapter_count};
    for (size_t c = 0; c < book->chapter_count; c++) {
        statistics.timing[c].chapter = book->chapters[c]->name;
        for (size_t i = 0; view_has_chapter(view, c) && i < book->student_count; i++) {
            const Student *student = book->sorted[i];
            VerdictRecord record;
            if (!gradebook_load_record(book, &student->grades[c], &record))
                continue;
            count_mistakes(&statistics, book->chapters[c]->name, &record, student);
            if (record.timing.ratio > 0)
                add_timing(&statistics.timing[c], &record.timing, student);
            if (*record.compiler != '\0')
                add_setup(&statistics.setups, &record);
            record_free(&record);
        }
    }
    sort_commonest_first(statistics.mistakes, statistics.mistake_count);
    return statistics;
}

void class_statistics_free(ClassStatistics *statistics) {
    for (size_t c = 0; c < statistics->chapter_count; c++)
        free(statistics->timing[c].points);
    for (size_t i = 0; i < statistics->mistake_count; i++) {
        free(statistics->mistakes[i].kind);
        free(statistics->mistakes[i].example);
    }
    free(statistics->timing);
    free(statistics->mistakes);
    strings_free(&statistics->setups);
}
