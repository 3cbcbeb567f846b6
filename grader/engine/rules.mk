# The tests of the engine, and of every chapter. The engine itself is named in common/build.mk,
# because both front ends link it.

TEST_OBJECTS_engine = $(ENGINE_OBJECTS)
TEST_LIBRARIES_engine = $(ENGINE_LIBRARIES)
TEST_OBJECTS_chapters = $(ENGINE_OBJECTS)
TEST_LIBRARIES_chapters = $(ENGINE_LIBRARIES)
SANITIZED_SUITES += engine
