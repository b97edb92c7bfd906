#include "model/waiting/critical_path.h"

/* Whether the life has a stretch that goes on up to TIME. */
static bool lives_until(const struct waits *waits, uint32_t index, uint64_t time)
{
    const struct life *life = index == NO_ID ? NULL : &waits->lives.items[index];
    return life && life->stretches.count && life->stretches.items->start < time &&
           time <= life->end;
}

/* The waker of the wait that a stretch is, if that ends at TIME. A thread can wake another in the
 * moments between its exit record and its last switch: then WOKEN is its end. */
static uint32_t waker_at(const struct waits *waits, const struct life *life, size_t index,
                         uint64_t time, uint64_t *woken)
{
    const struct stretch *stretch = &life->stretches.items[index];
    uint32_t waker = stretch->site == NO_ID ? NO_ID : waits->sites.items[stretch->site].waker;
    if (waker == NO_ID)
        return NO_ID;
    *woken = MIN(time, waits->lives.items[waker].end);
    return *woken >= stretch->start && lives_until(waits, waker, *woken) ? waker : NO_ID;
}

void critical_path_walk(const struct waits *waits, struct life_window window, piece_sink *sink,
                        void *context)
{
    /* Wakers that name one another at one instant must not hold the walk. */
    enum { MAX_MOVES_IN_PLACE = 16 };
    uint32_t at = window.life;
    size_t index = 0, moves_in_place = 0;
    bool arrived = true;
    for (uint64_t time = window.end; time > window.start;) {
        const struct life *life = &waits->lives.items[at];
        if (arrived)
            index = stretches_before(life->stretches.items, life->stretches.count, time);
        if (!index) {
            if (at == window.life)
                break;
            at = lives_until(waits, life->creator, time) ? life->creator : window.life;
            arrived = true;
            continue;
        }
        index--;
        uint64_t from = MAX(life->stretches.items[index].start, window.start);
        uint64_t woken = 0;
        uint32_t waker = moves_in_place < MAX_MOVES_IN_PLACE
                             ? waker_at(waits, life, index, time, &woken)
                             : NO_ID;
        if (waker != NO_ID)
            from = MAX(from, woken);
        if (from < time)
            sink(context, at, index, from, time);
        moves_in_place = from < time ? 0 : moves_in_place + 1;
        time = from;
        arrived = waker != NO_ID;
        at = arrived ? waker : at;
    }
}
