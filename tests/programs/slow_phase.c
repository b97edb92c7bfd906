/* A mostly idle server that stalls once, when it reloads. -DFIXED cures the stall. */
#include <unistd.h>

enum { REQUESTS = 400, KEYS = 6000 };

static int keys[KEYS];
static volatile unsigned sink;

static void checksum(void)
{
    for (int i = 0; i < 20000; i++)
        sink += i;
}

static int is_duplicate(int count, int key)
{
#ifdef FIXED
    return count && keys[count - 1] == key;
#else
    int found = 0;
    for (int i = 0; i < count; i++)
        found |= (keys[i] * 31 + found) % 8191 == key * 31 % 8191; /* the slow line */
    return found;
#endif
}

static void check_key(int key)
{
    sink += is_duplicate(key, key);
}

static void load_keys(void)
{
    for (int i = 0; i < KEYS; i++) {
        keys[i] = is_duplicate(i, i) ? 0 : i;
        if (i % 10 == 0)
            check_key(i);
    }
}

int main(void)
{
    for (int request = 0; request < REQUESTS; request++) {
        checksum();
        usleep(4000);
        if (request == REQUESTS * 2 / 3)
            load_keys();
    }
    return 0;
}
