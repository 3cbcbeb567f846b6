// Decides whose fault a failed build is. It is the learner's only if a known-good file builds in
// the same way, on this machine, at this moment. A compiler's words never decide that. They are
// used only to name the cause, once the known-good file has failed too.
#pragma once

#include "grader/engine/core/grading.h"

// Starts as {0}.
typedef struct {
    char *summary; // One line that names the cause. NULL if the machine is not at fault.
    Text detail;   // What the tools printed, and what to do.
} MachineFault;

typedef enum { UP_TO_COMPILE, UP_TO_LINK } BuildStage;

// Builds the known-good file, through the launcher, and returns whether that worked.
// If `program` is not NULL, it is set to the linked program's path, which the caller frees.
bool known_good_builds(const Platform *platform, const Build *build, BuildStage stage,
                       char **program, MachineFault *fault);

// Whether the scratch folder is full or cannot run programs. If so, this fills in the fault.
bool machine_fault_in_scratch(MachineFault *fault, const Platform *platform);

// Fills in a fault that is already proven. `summary` stands unless the scratch folder or `output`,
// which may be NULL, shows a more exact cause.
void machine_fault_describe(MachineFault *fault, const Platform *platform, const char *summary,
                            const char *output);
void machine_fault_free(MachineFault *fault);

// Abandons the grading with that fault, and frees it.
void machine_fault_report(Grading *grading, MachineFault *fault);

// Describes and reports a fault in one step.
void machine_blame(Grading *grading, const char *summary, const char *output);
