// The exit codes of `workbook`.
#pragma once

enum {
    EXIT_OK = 0,
    EXIT_WORK_TO_DO = 1,
    EXIT_NOT_GRADED = 2,
    EXIT_ERROR = 3, // The command itself could not be carried out.
};
