# What the grader links a learner's file with: crash.o always, and a harness where the chapter has
# a driver. Each is one object with our own names hidden, so that none clashes with a learner's,
# and without debugging information, since only the learner's lines are ever looked up.

HARNESS := build/obj/common/harness
HARNESS_OBJECTS := $(addprefix $(HARNESS)/,main.o batch.o call.o channel.o) \
    build/obj/common/evidence/observer.o

$(HARNESS)/device_cuda.o: EXTRA_FLAGS += $(CUDA_INCLUDE)
$(HARNESS)/device_cuda.o: build/nvcc-path

build/lib/crash.o: $(HARNESS)/crash.o build/obj/common/evidence/evidence.o $(BASE_OBJECTS)
build/lib/harness-openmp.o: $(HARNESS_OBJECTS) $(HARNESS)/device_none.o
build/lib/harness-cuda.o: $(HARNESS_OBJECTS) $(HARNESS)/device_cuda.o
build/lib/harness-simulated.o: build/obj/common/sim/harness/main.o $(HARNESS)/call.o \
    $(HARNESS)/channel.o

build/lib/crash.o build/lib/harness-openmp.o build/lib/harness-cuda.o build/lib/harness-simulated.o:
	@mkdir -p $(@D)
	@$(CC) -r -nostdlib $^ -o $(PARTIAL) && \
	    objcopy --strip-debug --wildcard -G main -G 'call_*' -G 'observer_*' $(PARTIAL) && \
	    $(PUBLISH)

$(HARNESS)/cuda_absent.o: build/obj/cuda-names.inc
build/lib/cuda-absent.o: $(HARNESS)/cuda_absent.o
	@mkdir -p $(@D)
	@objcopy --strip-debug --wildcard -G 'cuda*' -G '__cuda*' $< $(PARTIAL) && $(PUBLISH)

PROGRAMS += build/nvcc-path build/lib/crash.o build/lib/harness-openmp.o \
    $(if $(CUDA_USABLE),build/lib/harness-cuda.o build/lib/harness-simulated.o \
        build/lib/cuda-absent.o)
