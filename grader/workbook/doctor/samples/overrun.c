// For `workbook doctor`: a write past the end on purpose, which a working sanitizer must find.
#include <stdlib.h>

int main(int count, char **arguments) {
    (void)arguments;
    volatile char *bytes = malloc(count);
    if (bytes != NULL)
        bytes[count] = 0;
    free((char *)bytes);
    return 0;
}
