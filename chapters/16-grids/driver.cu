// Calls your functions: for the grader if GRADING is defined, and otherwise to show them at work.
#include "grids.h"

#ifdef GRADING
#include "../../common/harness/driver.h"

static unsigned char *bytes(const Call *call, const char *name) {
    return (unsigned char *)call_array(call, name);
}

static dim3 sides(const Call *call, const char *x, const char *y) {
    return dim3(call_integer(call, x), call_integer(call, y));
}

void driver_call(const Call *call) {
    int width = call_integer(call, "width"), height = call_integer(call, "height");
    if (call_is(call, "choose_grid")) {
        *(dim3 *)call_array(call, "grid") =
            choose_grid(width, height, sides(call, "block.x", "block.y"));
    } else if (call_is(call, "make_grey")) {
        call_return_error(call,
                          make_grey(bytes(call, "colour"), bytes(call, "grey"), width, height));
    } else {
        grey_kernel<<<sides(call, "grid.x", "grid.y"), sides(call, "block.x", "block.y")>>>(
            bytes(call, "colour"), call_integer(call, "colour_pitch"), bytes(call, "grey"),
            call_integer(call, "grey_pitch"), width, height);
        cudaDeviceSynchronize();
    }
}

#else
#include "../../common/demo/gpu.cuh"
#include "../../common/demo/picture.h"

typedef struct {
    unsigned char *colour, *grey;
    int width, height;
} Pictures;

// Three overlapping lamps, a red, a green and a blue, on a chequered floor. A wrong pitch slants
// it.
static void paint(const Pictures *pictures) {
    const float lamps[3][2] = {{0, -0.16f}, {-0.17f, 0.14f}, {0.17f, 0.14f}};
    int width = pictures->width, height = pictures->height, square = height / 12;
    unsigned char *byte = pictures->colour;
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++)
            for (int lamp = 0; lamp < 3; lamp++) {
                float x = (column - width / 2.0f) / height - lamps[lamp][0];
                float y = (row - height / 2.0f) / height - lamps[lamp][1];
                int shade = (row / square + column / square) % 2 == 0 ? 20 : 50;
                *byte++ = x * x + y * y < 0.08f ? 255 : shade;
            }
}

static void convert(void *context) {
    Pictures *pictures = (Pictures *)context;
    DEMO_CHECK(make_grey(pictures->colour, pictures->grey, pictures->width, pictures->height));
}

static void show_layout(const char *name, size_t row_bytes) {
    void *rows;
    size_t pitch;
    DEMO_CHECK(cudaMallocPitch(&rows, &pitch, row_bytes, 2));
    printf("A %s row of %zu bytes gets a pitch of %zu.\n", name, row_bytes, pitch);
    DEMO_CHECK(cudaFree(rows));
}

int main(void) {
    int width = DEMO_SIZE(1921, 601), height = DEMO_SIZE(1081, 401);
    size_t pixels = (size_t)width * height;
    unsigned char *memory = (unsigned char *)calloc(pixels, 4);
    if (memory == NULL)
        return 1;
    Pictures pictures = {memory, memory + 3 * pixels, width, height};
    paint(&pictures);
    demo_name_device();
    show_layout("colour", 3 * width);
    show_layout("grey", width);
    dim3 grid = choose_grid(width, height, dim3(32, 8));
    printf("%d x %d pixels take %u x %u blocks of 32 x 8 threads.\n", width, height, grid.x,
           grid.y);
    printf("make_grey took %.2f ms (%s).\n", demo_seconds(convert, &pictures) * 1e3, DEMO_CLOCK);
    bool written = demo_write_picture("colour.bmp", pictures.colour, width, height, 3) &&
                   demo_write_picture("grey.bmp", pictures.grey, width, height, 1);
    free(memory);
    return written ? 0 : 1;
}
#endif
