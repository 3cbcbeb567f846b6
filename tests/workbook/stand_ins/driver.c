// Stands in for NVIDIA's driver, libcuda.so.1. It describes a GPU but can run nothing on it.
// Build it with -DARCHITECTURE=90 for sm_90, and -DVERSION=12080 for CUDA 12.8.
#include <stdio.h>

#ifndef ARCHITECTURE
#define ARCHITECTURE 90
#define VERSION 12080
#endif

enum { CAPABILITY_MAJOR = 75 };

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDriverGetVersion(int *version) {
    *version = VERSION;
    return 0;
}

int cuDeviceGetName(char *name, int room, int device) {
    snprintf(name, room, "Test GPU");
    return device;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    *value = attribute == CAPABILITY_MAJOR ? ARCHITECTURE / 10 : ARCHITECTURE % 10;
    return device;
}
