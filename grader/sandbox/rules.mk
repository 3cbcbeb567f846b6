# The sandbox is part of build/bin/grader, apart from the warden, which is a program of its own
# because it runs inside.

build/lib/warden: $(call objects,grader/sandbox/warden) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -lseccomp -o $(PARTIAL) && $(PUBLISH)

build/bin/grader build/tests/sandbox build/tests/sandbox-slow: | build/lib/warden

TEST_OBJECTS_sandbox = $(call objects,grader/sandbox) $(ENGINE_OBJECTS)
TEST_LIBRARIES_sandbox = $(CLASS_LIBRARIES) $(ENGINE_LIBRARIES)

build/tests/inmate: build/obj/tests/sandbox/programs/inmate.o
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -pthread -o $(PARTIAL) && $(PUBLISH)

build/tests/sandbox: | build/tests/inmate
