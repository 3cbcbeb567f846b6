# Built as the chapter's README builds it: -std=c11 would forbid fused multiply-adds.
build/bench/openblas: tests/bench/openblas/main.c solutions/10-cache-blocking/faster.c \
        chapters/10-cache-blocking/cache_blocking.h common/demo/scaling.h build/gcc-version
	@mkdir -p $(@D)
	@$(CC) -O2 -fopenmp -I. -Ichapters/10-cache-blocking $(filter %.c,$^) -ldl -lm -o $(PARTIAL) && $(PUBLISH)

BENCHMARKS += bench-openblas
.PHONY: bench-openblas

# Left to spin, one side's idle threads would take time from the other's next turn.
bench-openblas: build/bench/openblas ## time chapter 10's faster.c beside OpenBLAS
	@OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4 $<
