#include "model/waiting/windows.h"

struct windows windows_of_calls(const struct profile *profile, const struct waits *waits,
                                const struct call_choice *choice)
{
    struct windows windows = {0};
    vec_each (call, &waits->calls) {
        if (call->end == call->start || !call_is_chosen(profile, call, choice))
            continue;
        struct life_window *last = windows.list.count ? vec_last(&windows.list) : NULL;
        if (last && last->life == call->life && call->start < last->end)
            last->end = MAX(last->end, call->end);
        else
            vec_push(&windows.list, {call->life, call->start, call->end});
    }
    return windows;
}

struct windows windows_of_thread(const struct waits *waits, int32_t tid)
{
    struct windows windows = {0};
    vec_each (life, &waits->lives)
        if (life->tid == tid)
            vec_push(&windows.list,
                     {(uint32_t)(life - waits->lives.items), life->start, life->end});
    return windows;
}

void windows_deinit(struct windows *windows)
{
    vec_deinit(&windows->list);
}

static void narrow(struct windows *windows, bool *is_set, const struct windows *other)
{
    const struct windows *own = *is_set ? windows : other;
    struct windows both = {0};
    for (size_t i = 0, j = 0; i < own->list.count && j < other->list.count;) {
        struct life_window a = own->list.items[i], b = other->list.items[j];
        if (a.life == b.life && MAX(a.start, b.start) < MIN(a.end, b.end))
            vec_push(&both.list, {a.life, MAX(a.start, b.start), MIN(a.end, b.end)});
        if (a.life != b.life ? a.life < b.life : a.end < b.end)
            i++;
        else
            j++;
    }
    windows_deinit(windows);
    *windows = both;
    *is_set = true;
}

void cut_to_windows(struct wait_cut *cut, const struct windows *windows)
{
    narrow(&cut->windows, &cut->has_windows, windows);
    cut_to_origins(cut, windows);
}

void cut_to_origins(struct wait_cut *cut, const struct windows *origins)
{
    narrow(&cut->origins, &cut->has_origins, origins);
}

void cut_to_ranges(struct wait_cut *cut, const struct time_range *ranges, size_t count)
{
    if (!cut->has_ranges)
        vec_push(&cut->ranges, {0, UINT64_MAX});
    struct time_range *own = cut->ranges.items;
    size_t own_count = cut->ranges.count;
    cut->ranges = (__typeof__(cut->ranges)){0};
    cut->has_ranges = true;
    for (size_t i = 0, j = 0; i < own_count && j < count;) {
        struct time_range both = {MAX(own[i].first, ranges[j].first),
                                  MIN(own[i].last, ranges[j].last)};
        if (both.first < both.last)
            vec_push(&cut->ranges, both);
        if (own[i].last < ranges[j].last)
            i++;
        else
            j++;
    }
    free(own);
}

void wait_cut_deinit(struct wait_cut *cut)
{
    windows_deinit(&cut->windows);
    windows_deinit(&cut->origins);
    vec_deinit(&cut->ranges);
}
