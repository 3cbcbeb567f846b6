// The calls that nvcc's start-up code makes for each .cu file. Their header, crt/host_runtime.h, is
// for C++ only. Each takes more arguments than we name.
#include <link.h>

#include "common/sim/client/connection/client.h"

// The linker puts this at the start of the program.
extern const ElfW(Ehdr) __ehdr_start;

typedef struct {
    uint32_t magic, version;
    const char *fat_binary;
} FatBinaryWrapper;

// The server reads the PTX from the program's file, so it needs to know only where that lies.
static uint64_t module_of(const FatBinaryWrapper *wrapper) {
    return (uintptr_t)wrapper->fat_binary - (uintptr_t)&__ehdr_start;
}

// The result is the handle that the other calls are given.
const FatBinaryWrapper *__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper) {
    return wrapper;
}

void __cudaRegisterFatBinaryEnd(void) {}

// Modules stay until the program ends: a destructor that runs later may still launch a kernel.
void __cudaUnregisterFatBinary(void) {}

void __cudaRegisterFunction(const FatBinaryWrapper *wrapper, const void *host_address,
                            const char *name) {
    ApiArguments arguments = {.module = module_of(wrapper), .pointer = host_address};
    client_register(REQUEST_REGISTER_KERNEL, &arguments, name);
}

static void register_variable(const FatBinaryWrapper *wrapper, const void *host_address,
                              const char *name, size_t bytes, unsigned flags) {
    ApiArguments arguments = {
        .module = module_of(wrapper), .pointer = host_address, .bytes = bytes, .flags = flags};
    client_register(REQUEST_REGISTER_VARIABLE, &arguments, name);
}

void __cudaRegisterVar(const FatBinaryWrapper *wrapper, void *host_address,
                       const char *device_address, const char *name, int is_extern, size_t bytes) {
    (void)device_address, (void)is_extern;
    register_variable(wrapper, host_address, name, bytes, 0);
}

void __cudaRegisterManagedVar(const FatBinaryWrapper *wrapper, void **host_pointer,
                              const char *device_address, const char *name, int is_extern,
                              size_t bytes) {
    (void)device_address, (void)is_extern;
    register_variable(wrapper, host_pointer, name, bytes, VARIABLE_IS_MANAGED);
}

// Comes before the host's first use of a managed variable.
char __cudaInitModule(const FatBinaryWrapper *wrapper) {
    client_install_fault_handler();
    return client_call("a __managed__ variable", REQUEST_LOAD_MODULE,
                       &(ApiArguments){.module = module_of(wrapper)}) == cudaSuccess;
}
