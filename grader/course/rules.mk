# The course file is part of both build/bin/workbook and build/bin/grader.

TEST_OBJECTS_course = $(call objects,grader/course) $(ENGINE_OBJECTS)
TEST_LIBRARIES_course = $(ENGINE_LIBRARIES)
SANITIZED_SUITES += course
