#include "model/profile/id_memo.h"

void id_memo_reset(struct id_memo *memo, size_t count)
{
    while (memo->ids.count)
        memo->values[memo->ids.items[--memo->ids.count]] = 0;
    if (count <= memo->capacity)
        return;
    free(memo->values);
    memo->capacity = MAX(count, 2 * memo->capacity);
    memo->values = NEW(uint32_t, memo->capacity);
}

void id_memo_deinit(struct id_memo *memo)
{
    free(memo->values);
    vec_deinit(&memo->ids);
}
