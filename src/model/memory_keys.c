/* The sort keys of memory samples. */
#include "model/sort_key.h"

const struct sort_key memory_keys[] = {
    {0},
};
