#include "model/sort_key.h"

const struct sort_key branch_keys[] = {{0}};
