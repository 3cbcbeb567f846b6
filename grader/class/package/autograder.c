#include "grader/class/package/autograder.h"

#include <stdlib.h>

static void add_script(const Package *package, Bundle *bundle, const char *name) {
    char *source = text_format("%s/grader/class/package/gradescope/%s", package->root, name);
    bundle_add_file(bundle, name, source);
    if (bundle->error.length == 0)
        bundle->files[bundle->count - 1].mode = 0755;
    free(source);
}

static void add_chapters(const Package *package, Bundle *bundle, bool private) {
    for (size_t i = 0; i < package->chapter_count; i++) {
        if (package->chapters[i].is_private != private)
            continue;
        package_add_chapter(package, &package->chapters[i], bundle);
        package_add_solution(&package->chapters[i], bundle);
    }
}

static void add_workbook(const Package *package, Bundle *bundle) {
    package_add_programs(package, bundle);
    bundle_add_part(bundle, package->root, "grader/class");
    bundle_add_part(bundle, package->root, "grader/sandbox");
    add_chapters(package, bundle, false);
    char *course_file = package_course_file(package, true);
    bundle_add_text(bundle, "course.ini", course_file, 0644);
    free(course_file);
}

static void add_private_folder(const Package *package, Bundle *bundle) {
    add_chapters(package, bundle, true);
    for (size_t i = 0; i < package->chapter_count; i++)
        if (package->chapters[i].hidden_cases != NULL)
            bundle_add_part(bundle, package->course.private_folder, "hidden/%s.c",
                            package->chapters[i].name);
}

void autograder_add_files(const Package *package, Bundle *bundle) {
    bundle->is_secret = true;
    bundle->folder = "workbook/";
    add_workbook(package, bundle);
    bundle->folder = "private/";
    add_private_folder(package, bundle);
    bundle->folder = NULL;
    add_script(package, bundle, "setup.sh");
    add_script(package, bundle, "run_autograder");
}
