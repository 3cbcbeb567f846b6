#include "grader/class/policy/flags.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/intake/submission.h"
#include "grader/class/ledger/record.h"
#include "grader/class/ledger/store.h"
#include "grader/class/policy/similarity.h"
#include "grader/class/policy/tampering.h"
#include "grader/engine/score/verdict.h"

static const char similarity_advice[] =
    "A reason to look, not proof: short exercises have few right answers.";

const FlagDescription flag_descriptions[NOTE_KINDS] = {
    [NOTE_REFUSED] = {"Refused archives",
                      "Ask for the files again, or enter points in overrides.csv.", true},
    [NOTE_NOT_GRADED] = {"Not graded",
                         "These are not zeros. Fix the cause and run the command again, or enter "
                         "points in overrides.csv.",
                         true},
    [NOTE_IDENTITY] = {"Who is this?", "Check the roster before you import grades.", false},
    [NOTE_AMBIGUOUS] =
        {"Ambiguous files",
         "More than one file could be meant. To grade the other: grader check CHAPTER FILE", true},
    [NOTE_LATE] = {"Lateness in doubt", "The download does not say exactly when these came.",
                   false},
    [NOTE_ORDER] = {"Which file is newer?",
                    "Dismiss the flag to accept the choice, or name the file in overrides.csv.",
                    false},
    [NOTE_TEAM] = {"Is this team work?",
                   "Set teams = yes or teams = no for the assignment in the course file.", false},
    [NOTE_OVERRIDE] = {"A new file after an override",
                       "Delete the row of overrides.csv to count the new file, or dismiss the "
                       "flag to keep the override.",
                       false},
    [NOTE_UNMARKED] = {"Still to mark by hand", "Enter the points in marks.csv.", false},
    [NOTE_ENGINE] = {"Graded by more than one engine",
                     "`grader regrade --assignment NAME` shows what one engine gives.", false},
    [NOTE_CLOSED] = {"Closed, so not changed",
                     "`grader reopen NAME` lets these changes take effect.", false},
    [NOTE_TOO_FAST] = {"Faster than the hardware allows",
                       "Read the code: it may skip work when it is timed.", false},
    [NOTE_TAMPERING] = {"Signs of tampering",
                        "The code uses things that no answer needs. Read the line.", false},
    [NOTE_CHANGED] = {"Changed after packing",
                      "The scores that the student saw were for another file.", false},
    [NOTE_LIKE_SOLUTION] = {"Like the published solution", similarity_advice, false},
    [NOTE_SIMILAR] = {"Like each other", similarity_advice, false},
    [NOTE_UNUSED] = {"Files not used", "Listed so that no file is ignored without notice.", true},
    [NOTE_CHOICE] = {NULL, NULL, true},
};

FlagId flag_id(const Student *student, const Note *note) {
    char *all = text_format("%s\n%s\n%s", student != NULL ? student->person->label : "",
                            note_kind_names[note->kind], note->text);
    FlagId id = {0};
    memcpy(id.chars, sha256_of_string(all).hex, sizeof id.chars - 1);
    free(all);
    return id;
}

static void flag_record(const Gradebook *book, Student *student, size_t chapter) {
    VerdictRecord record;
    gradebook_load_record(book, &student->grades[chapter], &record);
    const char *name = book->chapters[chapter]->name;
    const Timing *timing = &record.timing;
    if (timing->implausible)
        notes_add(&student->notes, NOTE_TOO_FAST,
                  "%s: %.3g times the reference's time (%.4g %s), or its clocks disagree", name,
                  timing->ratio, timing->rate, timing->unit);
    for (size_t i = 0; i < record.finding_count; i++)
        if (strstr(record.findings[i].kind, "tamper") != NULL)
            notes_add(&student->notes, NOTE_TAMPERING, "%s: %s", name, record.findings[i].text);
    record_free(&record);
}

static void flag_work(const Gradebook *book, Student *student, size_t chapter,
                      Similarity *similarity) {
    const SubmittedFile *file = &student->grades[chapter].work->latest.file;
    char *path = store_file_path(book->store, file);
    char *source = file_read(path, SOURCE_LIMIT_BYTES, NULL);
    if (source != NULL) {
        flag_record(book, student, chapter);
        tampering_find(book->chapters[chapter], source, &student->notes);
        similarity_add(similarity, (Author){student->person->label, file->team, &student->notes},
                       source);
    }
    free(source);
    free(path);
}

void flags_raise(Gradebook *book) {
    for (size_t c = 0; c < book->chapter_count; c++) {
        Similarity *similarity = similarity_start(book->chapters[c]);
        for (size_t i = 0; i < book->student_count; i++)
            if (book->sorted[i]->grades[c].work != NULL)
                flag_work(book, book->sorted[i], c, similarity);
        similarity_finish(similarity);
    }
}

size_t flags_count(const Gradebook *book, NoteKind kind) {
    size_t count = notes_count(&book->notes, kind);
    for (size_t i = 0; i < book->student_count; i++)
        count += notes_count(&book->students[i].notes, kind);
    return count;
}
