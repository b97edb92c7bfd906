/* A priority queue in a VEC, whose first item is the least. BEFORE takes two items by value. Equal
 * items come out in the order that perf's own heap gives them, on which traces depend. */
#pragma once

#include "base/vec.h"

#define heap_push(heap, before, ...)                                                               \
    ({                                                                                             \
        __auto_type heap_ = (heap);                                                                \
        __auto_type item_ = *vec_push(heap_, __VA_ARGS__);                                         \
        size_t at_ = heap_->count - 1;                                                             \
        for (; at_ && before(item_, heap_->items[(at_ - 1) / 2]); at_ = (at_ - 1) / 2)             \
            heap_->items[at_] = heap_->items[(at_ - 1) / 2];                                       \
        heap_->items[at_] = item_;                                                                 \
    })

#define heap_replace_first(heap, before, ...)                                                      \
    ({                                                                                             \
        __auto_type heap_ = (heap);                                                                \
        __typeof__(*heap_->items) item_ = __VA_ARGS__;                                             \
        size_t at_ = 0;                                                                            \
        for (size_t child_; (child_ = 2 * at_ + 1) < heap_->count; at_ = child_) {                 \
            child_ += child_ + 1 < heap_->count &&                                                 \
                      !before(heap_->items[child_], heap_->items[child_ + 1]);                     \
            if (!before(heap_->items[child_], item_))                                              \
                break;                                                                             \
            heap_->items[at_] = heap_->items[child_];                                              \
        }                                                                                          \
        heap_->items[at_] = item_;                                                                 \
    })

#define heap_drop_first(heap, before) heap_replace_first(heap, before, heap_->items[--heap_->count])
