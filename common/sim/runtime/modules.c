#include "common/sim/runtime/modules.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/sim/ptx/parser.h"
#include "common/sim/runtime/fatbin.h"
#include "common/sim/runtime/report.h"
#include "common/sim/runtime/trap.h"

// The device code of one source file.
typedef struct Image {
    Fatbin fatbin;
    PtxModule *module; // NULL until it is read.
} Image;

typedef struct {
    void *host_address; // For a managed variable, that of the pointer through which the host goes.
    const char *name;
    size_t bytes;
    AllocationKind kind;
    Image *image;
    Allocation *allocation;
} Symbol;

struct Modules {
    Function **functions;
    size_t function_count;
    Symbol *symbols;
    size_t symbol_count;
    PtxModule **placed; // Every module whose variables have addresses.
    size_t placed_count;
    char *replacement_ptx;
    PtxModule *replacement;
    Image *replaced; // The one file whose variables the replacement shares.
};

Modules *modules_new(char *replacement_ptx) {
    Modules *modules = memory_new(1, sizeof *modules);
    modules->replacement_ptx = replacement_ptx;
    return modules;
}

static Allocation *allocate_variable(Runtime *runtime, AllocationKind kind, size_t bytes) {
    Allocation *allocation = heap_allocate(runtime->heap, kind, bytes);
    if (allocation == NULL)
        abort(); // The host's own copy of the variable is as large, and it did fit.
    allocation->is_variable = true;
    if (kind == ALLOCATION_MANAGED)
        model_add_host_range(runtime->model, allocation->address, bytes, true);
    return allocation;
}

static Allocation *allocation_for(Runtime *runtime, const Image *image,
                                  const PtxVariable *variable) {
    const Modules *modules = runtime->modules;
    for (const Symbol *symbol = modules->symbols; symbol < modules->symbols + modules->symbol_count;
         symbol++)
        if (symbol->image == image && strcmp(symbol->name, variable->name) == 0 &&
            symbol->bytes >= variable->bytes)
            return symbol->allocation;
    return allocate_variable(
        runtime, variable->space == SPACE_CONSTANT ? ALLOCATION_CONSTANT : ALLOCATION_VARIABLE,
        variable->bytes);
}

static bool lives_in_heap(const PtxVariable *variable) {
    return (variable->space == SPACE_GLOBAL || variable->space == SPACE_CONSTANT) &&
           variable->bytes > 0;
}

// Allocations older than `first_id` belong to the module that this one replaces, and are in use.
static void write_first_values(Runtime *runtime, const PtxModule *module, size_t first_id) {
    for (int i = 0; i < module->variable_count; i++) {
        const PtxVariable *variable = &module->variables[i];
        Allocation *allocation =
            lives_in_heap(variable) ? heap_find(runtime->heap, variable->address) : NULL;
        if (allocation == NULL || allocation->id < first_id)
            continue;
        ptx_write_initial(module, variable, allocation->storage);
        if (allocation->on_host)
            memcpy((void *)allocation->address, allocation->storage, allocation->bytes);
    }
}

static void place_variables(Runtime *runtime, const Image *image, PtxModule *module,
                            size_t first_id) {
    for (int i = 0; i < module->variable_count; i++) {
        PtxVariable *variable = &module->variables[i];
        if (!lives_in_heap(variable))
            continue;
        Allocation *allocation = allocation_for(runtime, image, variable);
        allocation->name = variable->source_name;
        variable->address = allocation->address;
    }
    write_first_values(runtime, module, first_id);
    Modules *modules = runtime->modules;
    modules->placed = memory_grow(modules->placed, modules->placed_count, sizeof(PtxModule *));
    modules->placed[modules->placed_count++] = module;
}

static void place_symbols(Runtime *runtime, const Image *image) {
    Modules *modules = runtime->modules;
    for (Symbol *symbol = modules->symbols; symbol < modules->symbols + modules->symbol_count;
         symbol++) {
        if (symbol->image != image)
            continue;
        symbol->allocation = allocate_variable(runtime, symbol->kind, symbol->bytes);
        if (symbol->kind == ALLOCATION_MANAGED)
            *(void **)symbol->host_address = (void *)symbol->allocation->address;
    }
}

static PtxModule *read_ptx(Runtime *runtime, const char *text, size_t bytes, const char *whose) {
    PtxError error;
    PtxModule *module = ptx_parse(text, bytes, &error);
    if (module == NULL) {
        char *what = text_format("line %d of %s: %s", error.ptx_line, whose, error.message);
        report_unsupported(runtime, what);
        free(what);
    }
    return module;
}

static cudaError_t load(Runtime *runtime, Image *image) {
    if (image->module != NULL)
        return cudaSuccess;
    Payload ptx = image->fatbin.ptx;
    if (ptx.start == NULL)
        return report_unsupported(
            runtime, "device code without plain PTX; compile every CUDA file with simcc");
    image->module = read_ptx(runtime, ptx.start, ptx.bytes, "this program's PTX");
    if (image->module == NULL)
        return cudaErrorNotSupported;
    trap_install();
    size_t first_id = runtime->heap->count;
    place_symbols(runtime, image);
    place_variables(runtime, image, image->module, first_id);
    return cudaSuccess;
}

// Two files may each have a static kernel of one name.
static bool is_from_same_file(const PtxFunction *a, const PtxFunction *b) {
    return a->location->in_toolkit || b->location->in_toolkit ||
           strcmp(file_name(a->location->file), file_name(b->location->file)) == 0;
}

static cudaError_t decode(Runtime *runtime, Function *function) {
    Modules *modules = runtime->modules;
    Image *image = function->image;
    const PtxFunction *own = ptx_find_kernel(image->module, function->name);
    if (own == NULL)
        return report_unsupported(runtime, "a kernel that is missing from its file's PTX");
    const char *text = modules->replacement_ptx;
    if (text != NULL && modules->replacement == NULL) {
        modules->replacement = read_ptx(runtime, text, strlen(text), "the file in SIM_PTX");
        if (modules->replacement == NULL)
            return cudaErrorNotSupported;
    }
    const PtxFunction *other =
        text != NULL ? ptx_find_kernel(modules->replacement, function->name) : NULL;
    if (other != NULL && modules->replaced == NULL && is_from_same_file(own, other)) {
        modules->replaced = image;
        place_variables(runtime, image, modules->replacement, runtime->heap->count);
    }
    function->kernel = other != NULL && modules->replaced == image
                           ? kernel_new(modules->replacement, other)
                           : kernel_new(image->module, own);
    function->launch_name = text_format("the launch of `%s`", own->source_name);
    // ptxas compiles for no device as old as the first generation, whose needs were far smaller.
    function->registers = runtime->profile.major > 1
                              ? fatbin_registers(&image->fatbin, function->name)
                              : REGISTERS_UNKNOWN;
    return cudaSuccess;
}

cudaError_t modules_find_function(Runtime *runtime, const void *host_address, Function **function) {
    const Modules *modules = runtime->modules;
    for (size_t i = 0; i < modules->function_count; i++) {
        *function = modules->functions[i];
        if ((*function)->host_address != host_address)
            continue;
        cudaError_t error = load(runtime, (*function)->image);
        return error != cudaSuccess || (*function)->kernel != NULL ? error
                                                                   : decode(runtime, *function);
    }
    return report_failure(runtime, "failed-call", cudaErrorInvalidDeviceFunction,
                          "its function is not a kernel\nPass the name of a __global__ function.");
}

static const void *symbol_address(const Symbol *symbol) {
    return symbol->kind == ALLOCATION_MANAGED ? *(void **)symbol->host_address
                                              : symbol->host_address;
}

cudaError_t modules_find_symbol(Runtime *runtime, const void *symbol, Allocation **allocation) {
    const Modules *modules = runtime->modules;
    for (size_t i = 0; i < modules->symbol_count && symbol != NULL; i++) {
        if (symbol_address(&modules->symbols[i]) != symbol)
            continue;
        cudaError_t error = load(runtime, modules->symbols[i].image);
        *allocation = modules->symbols[i].allocation;
        return error;
    }
    return report_failure(runtime, "bad-symbol", cudaErrorInvalidSymbol,
                          "its symbol is not a __device__ or __constant__ variable\n"
                          "Pass the variable itself, with no & and no quotes. Memory from "
                          "cudaMalloc is no symbol: copy it with cudaMemcpy.");
}

bool modules_is_symbol(const Runtime *runtime, uint64_t address) {
    const Modules *modules = runtime->modules;
    for (const Symbol *symbol = modules->symbols; symbol < modules->symbols + modules->symbol_count;
         symbol++)
        if (symbol->kind != ALLOCATION_MANAGED &&
            address - (uintptr_t)symbol->host_address < symbol->bytes)
            return true;
    return false;
}

void modules_reset(Runtime *runtime) {
    for (size_t i = 0; i < runtime->modules->placed_count; i++)
        write_first_values(runtime, runtime->modules->placed[i], 0);
}

// What follows is called by nvcc's start-up code, whose crt/host_runtime.h is for C++ only.
// Each takes more arguments than we name.

Image *__cudaRegisterFatBinary(const void *wrapper) {
    Image *image = memory_new(1, sizeof *image);
    image->fatbin = fatbin_open(wrapper);
    return image;
}

void __cudaRegisterFatBinaryEnd(void) {}

// Modules stay until the program ends: a destructor that runs later may still launch a kernel.
void __cudaUnregisterFatBinary(void) {}

void __cudaRegisterFunction(Image *image, const void *host_address, const char *name) {
    Modules *modules = runtime_lock()->modules;
    Function *function = memory_new(1, sizeof *function);
    *function = (Function){
        .host_address = host_address, .name = name, .image = image, .dynamic_shared_opt_in = -1};
    modules->functions =
        memory_grow(modules->functions, modules->function_count, sizeof(Function *));
    modules->functions[modules->function_count++] = function;
    runtime_unlock();
}

static void add_symbol(Symbol symbol) {
    Modules *modules = runtime_lock()->modules;
    modules->symbols = memory_grow(modules->symbols, modules->symbol_count, sizeof symbol);
    modules->symbols[modules->symbol_count++] = symbol;
    runtime_unlock();
}

void __cudaRegisterVar(Image *image, void *host_address, const char *device_address,
                       const char *name, int is_extern, size_t bytes, int is_constant) {
    (void)device_address, (void)is_extern;
    add_symbol((Symbol){host_address, name, bytes,
                        is_constant ? ALLOCATION_CONSTANT : ALLOCATION_VARIABLE, image, NULL});
}

void __cudaRegisterManagedVar(Image *image, void **host_pointer, const char *device_address,
                              const char *name, int is_extern, size_t bytes) {
    (void)device_address, (void)is_extern;
    add_symbol((Symbol){host_pointer, name, bytes, ALLOCATION_MANAGED, image, NULL});
}

// Comes before the host's first use of a managed variable.
char __cudaInitModule(Image *image) {
    Runtime *runtime = runtime_begin_call("a __managed__ variable");
    return runtime_end_call(runtime, load(runtime, image)) == cudaSuccess;
}
