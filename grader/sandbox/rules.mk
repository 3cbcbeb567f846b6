# The sandbox is part of build/bin/grader, apart from the supervisor, which is a program of its own
# because it runs inside.

build/lib/supervisor: $(call objects,grader/sandbox/supervisor) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -lseccomp -o $(PARTIAL) && $(PUBLISH)

build/bin/grader build/tests/sandbox build/tests/sandbox-slow: | build/lib/supervisor

TEST_OBJECTS_sandbox = $(call objects,grader/sandbox) $(ENGINE_OBJECTS)
TEST_LIBRARIES_sandbox = -lseccomp $(ENGINE_LIBRARIES)

build/tests/attempt: build/obj/tests/sandbox/programs/attempt.o
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -pthread -o $(PARTIAL) && $(PUBLISH)

build/tests/sandbox: | build/tests/attempt
