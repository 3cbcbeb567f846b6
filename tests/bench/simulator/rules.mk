# The simulator's speed, beside plain loops and Oclgrind.

BENCHMARKS += bench-sim
.PHONY: bench-sim

build/bin/sim-speed: $(call objects,tests/bench/simulator) $(BASE_OBJECTS) | build/bin/simcc
	@$(CC) $(CFLAGS) $^ -o $(PARTIAL) && $(PUBLISH)

# The loops that the simulator is compared with are host code in the same file.
build/sim-programs/speed.o: tests/bench/simulator/speed.cu build/nvcc-path | build/bin/simcc
	@mkdir -p $(@D)
	@build/bin/simcc -O2 -c $< -o $(PARTIAL) && $(PUBLISH)

bench-sim: build/sim-programs/speed build/bin/sim-speed ## time the simulator; OCLGRIND=0 skips its slow peer
	@build/bin/sim-speed $(OCLGRIND)
