/* Calls through the PLT into libc and a library of its own, and callbacks from both. */
#include <stdio.h>
#include <stdlib.h>

int fold(const int *items, int count, int (*combine)(int, int));

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int mix(int sum, int item)
{
    return sum % 1000 * 3 + item;
}

int main(void)
{
    int items[40];
    char text[32];
    for (int i = 0; i < 40; i++)
        items[i] = i * 37 % 41;
    qsort(items, 40, sizeof *items, compare);
    return snprintf(text, sizeof text, "%d", fold(items, 40, mix)) < 1;
}
