/* recursion DEPTH MILLISECONDS: burns that much CPU time at the ends of stacks that are so deep,
 * and whose innermost frames vary. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned sink;

static void descend(int depth);

static __attribute__((noinline)) void left(int depth)
{
    descend(depth);
    sink++;
}

static __attribute__((noinline)) void right(int depth)
{
    descend(depth);
    sink--;
}

static __attribute__((noinline)) void descend(int depth)
{
    if (depth > 0)
        (depth < 40 && random() % 2 ? left : right)(depth - 2);
    for (int i = 0; depth <= 0 && i < 100000; i++)
        sink += i;
    sink++;
}

int main(int argc, char **argv)
{
    while (argc == 3 && clock() < strtol(argv[2], NULL, 10) * (CLOCKS_PER_SEC / 1000))
        descend(strtol(argv[1], NULL, 10));
    return argc != 3;
}
