// Writes every file in a results folder that people and other programs read.
#pragma once

#include "grader/class/ledger/store.h"
#include "grader/course/course.h"

typedef enum { PUBLISHED_ALL_GRADED, PUBLISHED_SOME_NOT_GRADED, PUBLISH_FAILED } PublishResult;

// Also saves the store and prints a summary. With PUBLISH_FAILED, `error` says why.
PublishResult publish(ResultsStore *store, const Course *course, Text *error);
