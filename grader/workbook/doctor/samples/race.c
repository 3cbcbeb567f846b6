// For `workbook doctor`: a race on purpose, which a working checker must find.
#include <stdio.h>

int main(void) {
    int threads = 0;
#pragma omp parallel num_threads(4)
    threads++;
    printf("%d\n", threads);
    return 0;
}
