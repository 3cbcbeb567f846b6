// `grader gradescope`: an autograder zip. Its two scripts are in gradescope/, and what they end up
// running is gradescope_run.c.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "grader/class/commands.h"
#include "grader/class/edition.h"
#include "grader/class/score.h"

static void add_script(Bundle *bundle, const char *name) {
    char *source = text_format("%s/grader/class/gradescope/%s", bundle->root, name);
    bundle_add_file(bundle, name, source);
    bundle->files[bundle->count - 1].mode = 0755;
    free(source);
}

static void gather(const Edition *edition, Bundle *bundle) {
    edition_add_workbook(edition, bundle);
    bundle_add_part(bundle, "grader/class");
    bundle_add_part(bundle, "grader/sandbox");
    for (size_t i = 0; i < edition->chapter_count; i++)
        bundle_add_part(bundle, "solutions/%s", edition->chapters[i].name);
    char *course_file = edition_course_file(edition, true);
    bundle_add_text(bundle, "course.ini", course_file, 0644);
    free(course_file);
    bundle_move_into(bundle, "workbook");
    add_script(bundle, "setup.sh");
    add_script(bundle, "run_autograder");
}

static bool is_possible(const Edition *edition, Text *error) {
    if (edition->solutions)
        text_add(error, "--solutions is an option of `grader handout`.");
    else if (!bundle_is_zip(edition->out))
        text_add(error, "Gradescope wants a zip, as in --out autograder.zip");
    else if (strcmp(edition->course.scoring.device, "gpu") == 0)
        text_add(error, "the course's device is gpu, and Gradescope has none. Use device = sim.");
    return error->length == 0;
}

static void say_what_next(const Edition *edition) {
    double points = 0;
    bool times_on_cores = false;
    for (const ChapterFiles *chapter = edition->chapters;
         chapter < edition->chapters + edition->chapter_count; chapter++) {
        points += CHAPTER_POINTS * course_chapter_weight(&edition->course, chapter->name);
        times_on_cores |= !chapter->cuda && chapter->plain != NULL && file_exists(chapter->plain);
    }
    printf("Wrote %s. Upload it under Configure Autograder, and set the autograder's points to "
           "%g.\nIt holds the solutions, so keep it from students.\n",
           edition->out, points);
    if (times_on_cores && edition->course.scoring.weights[CRITERION_SPEED] > 0)
        printf(
            "Half a CPU cannot show a speed-up, so there the OpenMP chapters' ten points go to "
            "the other\ncriteria. Set speed = 0 under [criteria] for the same scores at home.\n");
}

int command_gradescope(int count, char **arguments) {
    Edition edition;
    Bundle bundle = {0};
    bool done = edition_read(count, arguments, &edition, &bundle.error) &&
                is_possible(&edition, &bundle.error);
    if (done) {
        bundle.root = edition.root;
        gather(&edition, &bundle);
        done = bundle_write(&bundle, edition.out);
    }
    if (done)
        say_what_next(&edition);
    else
        fprintf(stderr, "grader: %s\n", text_chars(&bundle.error));
    bundle_free(&bundle);
    edition_free(&edition);
    return done ? GRADER_DONE : GRADER_REFUSED;
}
