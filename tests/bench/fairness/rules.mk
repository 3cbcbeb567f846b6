# How often timing gives the wrong verdict.

build/tests/fairness: $(call objects,tests/bench/fairness) $(ENGINE_OBJECTS) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ $(ENGINE_LIBRARIES) -o $(PARTIAL) && $(PUBLISH)

.PHONY: bench-fairness
BENCHMARKS += bench-fairness

bench-fairness: all build/tests/fairness
	@build/tests/fairness $(or $(GRADINGS),100) $(or $(BUSY_LOOPS),3)
