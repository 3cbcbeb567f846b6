// A folder that holds an unbuilt copy of the workbook's sources, and stand-ins for its tools.
#pragma once

#include "tests/support/shell.h"

// The folder's tools/ folder is first on PATH, and HOME is its home/ folder. In commands,
// $STAND_INS is tests/setup/stand_ins. Close it with shell_close.
void sources_open(void);

// Makes FOLDER/bin/nvcc in the test folder. `state` is "working", "broken" or "old".
void sources_add_nvcc(const char *folder, const char *state);

// Puts stand_ins/gcc.sh on PATH as gcc and g++.
void sources_wrap_gcc(void);

// Makes every real toolkit fail to compile. The stand-ins are not affected.
void sources_break_real_toolkits(void);

// Writes a shell script called tools/NAME.
void sources_add_tool(const char *name, const char *script);
