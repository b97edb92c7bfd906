/* churn PERCENT: sorts random numbers, that share of the usual number of times. */
#include <stdlib.h>

enum { COUNT = 40000 };

static int compare(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
    static long numbers[COUNT];
    for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 0; round > 0; round--) {
        for (int i = 0; i < COUNT; i++)
            numbers[i] = random();
        qsort(numbers, COUNT, sizeof *numbers, compare);
    }
    return numbers[0] > numbers[1];
}
