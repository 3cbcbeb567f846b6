# The server built with sanitizers, and a fake client. The core's objects are the PTX fuzzer's.

REQUEST_FUZZ_SERVER := $(filter-out %/main.c %/channel.c,$(SIM_SERVER_OBJECTS:build/obj/%.o=%.c)) \
    tests/sim/request_fuzz/fake_client.c
REQUEST_FUZZ_SOURCES := $(filter-out tests/%,$(PTX_FUZZ_SOURCES)) $(REQUEST_FUZZ_SERVER)

$(REQUEST_FUZZ_SERVER:%.c=build/obj/ptx-fuzz/%.o): PTX_FUZZ_FLAGS += $(CUDA_INCLUDE)
$(REQUEST_FUZZ_SERVER:%.c=build/obj/ptx-fuzz/%.o): build/obj/cuda-names.inc

build/request-fuzz/fuzz-requests: $(patsubst %.c,build/obj/ptx-fuzz/%.o, \
        $(REQUEST_FUZZ_SOURCES) tests/sim/request_fuzz/seeded_main.c) | build/request-fuzz/kernels.o
	@$(CC) $(PTX_FUZZ_FLAGS) $^ -lm -o $(PARTIAL) && $(PUBLISH)

build/request-fuzz/kernels.o: tests/sim/request_fuzz/kernels.cu build/nvcc-path | build/bin/simcc
	@mkdir -p $(@D)
	@build/bin/simcc -c $< -o $(PARTIAL) && $(PUBLISH)

# The coverage-guided fuzzer, which needs clang. No test builds it.
build/request-fuzz/libfuzzer-requests: $(REQUEST_FUZZ_SOURCES) \
        tests/sim/request_fuzz/libfuzzer_target.c build/obj/cuda-names.inc \
        build/request-fuzz/kernels.o FORCE
	@clang $(PROJECT_FLAGS) $(CUDA_INCLUDE) -w -O1 $(PTX_FUZZ_FLAGS) -fsanitize=fuzzer \
	    $(filter %.c,$^) -lm -o $(PARTIAL) && $(PUBLISH)
