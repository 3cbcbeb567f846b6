# The time and memory that a large class takes.

build/tests/class-scale: build/obj/tests/bench/class/scale.o build/obj/grader/class/support/zip_file.o \
        build/obj/grader/class/support/atomic_file.o $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -larchive -o $(PARTIAL) && $(PUBLISH)

.PHONY: bench-class
BENCHMARKS += $(if $(CLASS_POSSIBLE),bench-class)
bench-class: all build/tests/class-scale
	@build/tests/class-scale $(STUDENTS)
