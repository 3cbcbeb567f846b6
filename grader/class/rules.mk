# build/bin/grader, the instructor's program. It is built only where its libraries are installed,
# because a learner needs none of them.

CLASS_HEADERS := archive.h csv.h jansson.h seccomp.h yaml.h
CLASS_LIBRARIES := -larchive -lcsv -ljansson -lseccomp -lyaml
CLASS_POSSIBLE := $(shell $(CC) -E $(addprefix -include ,$(CLASS_HEADERS)) -x c /dev/null \
    >/dev/null 2>&1 && echo yes)

CLASS_MAIN := build/obj/grader/class/main.o
CLASS_OBJECTS = $(filter-out $(CLASS_MAIN),$(call objects_under,grader/class)) \
    $(call objects,grader/course grader/sandbox) $(ENGINE_OBJECTS)

build/bin/grader: $(CLASS_MAIN) $(CLASS_OBJECTS) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ $(CLASS_LIBRARIES) $(ENGINE_LIBRARIES) -o $(PARTIAL) && $(PUBLISH)

build/obj/grader/class/reports/pages/html.o build/obj/sanitized/grader/class/reports/pages/html.o: \
    grader/class/reports/pages/page.css grader/class/reports/pages/page.js

PROGRAMS += $(if $(CLASS_POSSIBLE),build/bin/grader)

TEST_OBJECTS_class = $(CLASS_OBJECTS) build/obj/grader/workbook/commands/zip_writer.o
TEST_LIBRARIES_class = $(CLASS_LIBRARIES) $(ENGINE_LIBRARIES)
build/tests/class build/tests/class-slow: | build/bin/grader

# The grader reads students' archives, so it is also tested with the sanitizers.
SANITIZED_SUITES += class
SANITIZED_EXTRA_class = $(patsubst %,build/obj/tests/class/slow_%.o,engine machine_failure)
build/tests/class-sanitized: | build/sanitized/grader build/lib/supervisor

.PHONY: example-class

# Exit code 2 only says that something in the report needs a person.
example-class: all ## grade a small example class and make its report
	@rm -rf build/example-class
	@build/bin/grader class tests/class/example/submissions --out build/example-class \
	    --course tests/class/example/course.ini || [ $$? = 2 ]
