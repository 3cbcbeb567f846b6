# Each folder tests/NAME that holds test_*.c files becomes the Criterion program build/tests/NAME.
# Its slow_*.c files become build/tests/NAME-slow, which only `make test-all` runs. Its other C
# files are helpers, linked into both. A part names what else its tests link with in its own
# rules.mk, as TEST_OBJECTS_NAME and TEST_LIBRARIES_NAME. Tests run from the top of the tree.

suites = $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/$(1)_*.c))))
QUICK_TESTS := $(addprefix build/tests/,$(call suites,test))
SLOW_TESTS := $(patsubst %,build/tests/%-slow,$(call suites,slow))

# $(call test_program,PROGRAM,FOLDER,PREFIX OF THE FILES TO LEAVE OUT)
define test_program
$(1): $(filter-out build/obj/tests/$(2)/$(3)_%,$(call objects,tests/$(2))) \
        $(call objects,tests/support) $(TEST_OBJECTS_$(2)) $(BASE_OBJECTS)
	@mkdir -p $$(@D)
	@$$(CC) $$(CFLAGS) $$^ -lcriterion $(TEST_LIBRARIES_$(2)) -lm -o $$(PARTIAL) && $$(PUBLISH)
endef
$(foreach s,$(call suites,test),$(eval $(call test_program,build/tests/$(s),$(s),slow)))
$(foreach s,$(call suites,slow),$(eval $(call test_program,build/tests/$(s)-slow,$(s),test)))

.PHONY: test test-slow test-all lint format

test: ## run the quick tests
	@$(MAKE) -j$$(nproc) all $(QUICK_TESTS)
	@bash tests/run.sh $(QUICK_TESTS)

test-slow:
	@$(MAKE) -j$$(nproc) all $(SLOW_TESTS)
	@bash tests/run.sh $(SLOW_TESTS)

test-all: test test-slow ## run every test, each wrong answer included

SOURCES = $(shell find common grader tests chapters solutions \
    -name '*.c' -o -name '*.h' -o -name '*.cu' -o -name '*.cuh')
SCRIPTS = .ci/run $(shell find common grader tests book -name '*.sh' -o -name run_autograder)

format:
	@clang-format -i $(SOURCES)

lint: ## check the format and the dependencies, then run the linters and the compiler's warnings
	@clang-format --dry-run -Werror $(SOURCES)
	@shellcheck -x $(SCRIPTS)
	@$(MAKE) -j$$(nproc) all
	@sh tests/lint/cycles.sh build/obj common grader
	@printf '%s\n' $(or $(FILES),$(SOURCES)) | \
	    xargs -P $$(nproc) -n 1 sh tests/lint/file.sh '$(NVCC_PATH)' '$(CUDA_INCLUDE)'

include $(wildcard tests/bench/*/rules.mk)
