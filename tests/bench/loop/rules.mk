# How long a learner waits for `make check`.

BENCHMARKS += bench-loop
.PHONY: bench-loop

build/tests/bench-loop: $(call objects,tests/bench/loop) $(ENGINE_OBJECTS) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ $(ENGINE_LIBRARIES) -o $(PARTIAL) && $(PUBLISH)

# In a fresh copy, so that the learner's own files and progress are left alone.
bench-loop: learner-programs build/tests/bench-loop
	@printf '%s\n' $(or $(CHAPTERS),$(notdir $(wildcard chapters/*))) | \
	    xargs -P $$(nproc) -n 1 build/bin/workbook prepare >/dev/null
	@rm -rf build/bench-loop && build/bin/workbook init build/bench-loop >/dev/null
	@cd build/bench-loop && MAKEFLAGS= ../tests/bench-loop ../chapters $(CHAPTERS)
