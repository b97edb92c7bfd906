/* Functions that are left in every way, for probing. It needs -O2. */
#include <stdlib.h>
#include <unistd.h>

#define FN __attribute__((noipa))

volatile int sink;

FN void other(void)
{
    sink++;
}

__attribute__((cold)) FN void rare(void)
{
    sink--;
}

FN int returns(int way)
{
    if (way % 3 == 0)
        return 1;
    if (way % 3 == 1) {
        rare();
        return sink;
    }
    other();
    return 2;
}

FN void jumps(int way, void (*last)(void))
{
    sink = way;
    if (way % 2)
        last();
    else
        other();
}

FN int chooses(int way)
{
    other();
    switch (way) {
    case 0:
        sink += 3;
        break;
    case 1:
        sink *= 5;
        break;
    case 2:
        sink ^= 7;
        break;
    case 3:
        sink -= 11;
        break;
    case 4:
        sink |= 13;
        break;
    }
    other();
    return sink;
}

FN void forwards(void)
{
    other();
}

static inline __attribute__((always_inline)) void melted(void)
{
    sink += 2;
}

int main(int argc, char **argv)
{
    for (int way = 0; way < 6; way++) {
        returns(way);
        jumps(way, other);
        chooses(way);
        forwards();
        melted();
    }
    if (argc > 1 && write(STDOUT_FILENO, "ready\n", 6) == 6)
        sleep(strtol(argv[1], NULL, 10));
    return 0;
}
