#include "grader/class/package/autograder.h"

#include <stdlib.h>

static void add_script(Bundle *bundle, const char *name) {
    char *source = text_format("%s/grader/class/package/gradescope/%s", bundle->root, name);
    bundle_add_file(bundle, name, source);
    if (bundle->error.length == 0)
        bundle->files[bundle->count - 1].mode = 0755;
    free(source);
}

void autograder_add_files(const Package *package, Bundle *bundle) {
    package_add_workbook(package, bundle);
    bundle_add_part(bundle, "grader/class");
    bundle_add_part(bundle, "grader/sandbox");
    for (size_t i = 0; i < package->chapter_count; i++)
        bundle_add_part(bundle, "solutions/%s", package->chapters[i].name);
    char *course_file = package_course_file(package, true);
    bundle_add_text(bundle, "course.ini", course_file, 0644);
    free(course_file);
    bundle_move_into(bundle, "workbook");
    add_script(bundle, "setup.sh");
    add_script(bundle, "run_autograder");
}
