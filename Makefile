# Threads to Warps. `make help` lists what you can do here.
# Each part of the project keeps its own rules in a rules.mk beside its sources.

.DEFAULT_GOAL := all
MAKEFLAGS += --no-print-directory --no-builtin-rules
TOP := .

SETUP_GOALS := $(filter setup setup-all,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out $(SETUP_GOALS),$(MAKECMDGOALS))

ifneq ($(SETUP_GOALS),)

# Make looks for compilers and libraries when it starts. So in `make setup test`, a second make
# does the other goals, and sees what set-up has installed.
.PHONY: $(MAKECMDGOALS) after-setup

setup: ## install whatever is missing
	@sh common/setup.sh $(if $(filter test%,$(OTHER_GOALS)),test)

setup-all: | $(filter setup,$(SETUP_GOALS)) ## also install what lint and test-all need
	@sh common/setup.sh all

$(OTHER_GOALS): after-setup
	@:

after-setup: $(SETUP_GOALS)
	@$(MAKE) $(OTHER_GOALS)

else

include common/commands.mk

# A learner's commands need none of the rules below, which take a tenth of a second to read.
ifneq ($(filter-out $(COMMANDS),$(or $(MAKECMDGOALS),all)),)

include common/build.mk
include $(wildcard common/*/rules.mk grader/*/rules.mk book/rules.mk)
-include tests/rules.mk # A handout has no tests.

.PHONY: all clean help

all: $(PROGRAMS) ## build the programs under build/bin
	@:

clean: ## delete build/ (your edits and progress stay)
	rm -rf build

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(MAKEFILE_LIST) | sort | expand -t 15

-include $(shell find build/obj -name '*.d' 2>/dev/null)

endif
endif
