# The CUDA simulator. Every C file in a folder under common/sim/ goes into build/lib/libsim.a,
# except simcc/, which is the compiler's wrapper. Only runtime/ needs the toolkit's headers.

SIM_FOLDERS := $(patsubst %/,%,$(wildcard common/sim/*/))
SIM_CORE_OBJECTS := $(call objects_under,$(filter-out %/runtime %/simcc,$(SIM_FOLDERS))) \
    build/obj/common/harness/evidence.o
SIM_RUNTIME_OBJECTS := $(call objects,common/sim/runtime)

# Tests call the reader, the interpreter, the checks and the model directly too.
TEST_OBJECTS_sim += $(SIM_CORE_OBJECTS)

$(SIM_RUNTIME_OBJECTS): EXTRA_FLAGS += $(CUDA_INCLUDE)
$(SIM_RUNTIME_OBJECTS): build/nvcc-path

# Every function and error code of this toolkit, so that each has a name and none is missing.
build/obj/cuda-names.inc: build/nvcc-path common/sim/rules.mk
	@mkdir -p $(@D)
	@echo '#include <cuda_runtime_api.h>' | $(CC) $(CUDA_INCLUDE) -E -P -x c - | sed -n \
	    -e 's/^ *extern .*[ *]\(cuda[A-Za-z0-9_]*\) *(.*/CUDA_FUNCTION(\1)/p' \
	    -e 's/^ *\(cudaError[A-Za-z0-9]*\) *= *[0-9].*/CUDA_ERROR(\1)/p' | sort -u > $(PARTIAL) && $(PUBLISH)
build/obj/common/sim/runtime/errors.o build/obj/common/sim/runtime/unsupported.o: \
    build/obj/cuda-names.inc

# One object with only the CUDA API left global, so that no name of ours clashes with a program's.
# Our debugging information goes: each check would link it, copy it and search it for a line.
build/lib/libsim.a: $(SIM_RUNTIME_OBJECTS) $(SIM_CORE_OBJECTS) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) -r -nostdlib $^ -o build/obj/sim.o
	@objcopy --strip-debug --wildcard -G 'cuda*' -G '__cuda*' -G 'observer_*' -G '__wrap_*' \
	    build/obj/sim.o
	@rm -f $(PARTIAL) && $(AR) rcs $(PARTIAL) build/obj/sim.o && $(PUBLISH)

build/bin/simcc: $(call objects,common/sim/simcc) $(BASE_OBJECTS) | build/nvcc-path
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $^ -o $(PARTIAL) && $(PUBLISH)

PROGRAMS += build/bin/simcc $(if $(CUDA_USABLE),build/lib/libsim.a)

# tests/sim/programs/X.cu becomes build/sim-programs/X, and X-G with device debugging on. A test
# asks for what it needs through tests/sim/program.h. Linking is a step of its own, so that a
# change to the simulator compiles no CUDA again.
SIM_PROGRAM_NEEDS := $(wildcard tests/sim/programs/*.h tests/sim/programs/*.cuh) build/nvcc-path
.PRECIOUS: build/sim-programs/%.o build/sim-programs/%-G.o

build/sim-programs/%-G.o: tests/sim/programs/%.cu $(SIM_PROGRAM_NEEDS) | build/bin/simcc
	@mkdir -p $(@D)
	@build/bin/simcc -I. -G -c $< -o $(PARTIAL) && $(PUBLISH)

build/sim-programs/%.o: tests/sim/programs/%.cu $(SIM_PROGRAM_NEEDS) | build/bin/simcc
	@mkdir -p $(@D)
	@build/bin/simcc -I. -c $< -o $(PARTIAL) && $(PUBLISH)

build/sim-programs/%: build/sim-programs/%.o build/lib/libsim.a
	@build/bin/simcc $< -o $(PARTIAL) && $(PUBLISH)

# The interpreter's loops over lanes must become vector instructions. No flag here changes a result.
$(call objects_under,common/sim/exec): EXTRA_FLAGS += -ftree-vectorize -fno-math-errno -fno-trapping-math \
    -fno-tree-loop-distribute-patterns

build/sim-programs/instructions.o: $(wildcard tests/sim/programs/instructions/*)

-include tests/sim/ptx_fuzz/rules.mk
