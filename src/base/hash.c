#include "base/hash.h"

#include <sys/random.h>

uint64_t hash_seed = 0x243f6a8885a308d3ULL;

__attribute__((constructor)) static void choose_seed(void)
{
    (void)!getrandom(&hash_seed, sizeof hash_seed, GRND_NONBLOCK);
}
