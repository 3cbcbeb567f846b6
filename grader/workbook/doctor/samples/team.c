// For `workbook doctor`: does OpenMP make a team?
#include <stdio.h>

int main(void) {
    int threads = 0;
#pragma omp parallel num_threads(4) reduction(+ : threads)
    threads++;
    printf("a team of %d\n", threads);
    return 0;
}
