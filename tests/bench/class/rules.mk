# The time and memory that a large class takes.

build/tests/class-scale build/tests/class-mix: build/tests/class-%: build/obj/tests/bench/class/%.o \
        build/obj/tests/bench/class/cost.o build/obj/grader/class/support/zip_file.o \
        build/obj/grader/class/support/atomic_file.o $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -larchive -o $(PARTIAL) && $(PUBLISH)

.PHONY: bench-class bench-class-mix
BENCHMARKS += $(if $(CLASS_POSSIBLE),bench-class bench-class-mix)
bench-class: all build/tests/class-scale
	@build/tests/class-scale $(STUDENTS)

bench-class-mix: all build/tests/class-mix
	@build/tests/class-mix $(STUDENTS)
