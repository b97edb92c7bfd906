#include "model/waiting/measure.h"

#include "model/waiting/critical_path.h"

/* One life's part of a cut. The paths of several windows may cross the same time. */
struct share {
    uint64_t *periods; /* by stretch */
    uint32_t *visits;  /* by clock sample */
    uint64_t running, all_visits;
    size_t tick_hint;
    bool is_whole; /* it then has no periods */
};

struct measuring {
    const struct waits *waits;
    const struct wait_cut *cut;
    struct share *shares; /* by life */
};

/* Pieces come nearly in order, forwards or backwards. */
static size_t ticks_before(const struct life *life, struct share *share, uint64_t time)
{
    const struct stretch *ticks = life->ticks.items;
    size_t at = share->tick_hint;
    if ((at && ticks[at - 1].start >= time) || (at < life->ticks.count && ticks[at].start < time))
        at = stretches_before(ticks, life->ticks.count, time);
    return share->tick_hint = at;
}

static void add_uncut(struct measuring *measuring, uint32_t index, size_t stretch, uint64_t start,
                      uint64_t end)
{
    const struct life *life = &measuring->waits->lives.items[index];
    struct share *share = &measuring->shares[index];
    if (life->stretches.items[stretch].state != STATE_RUNNING) {
        share->periods = share->periods ?: NEW(uint64_t, life->stretches.count);
        share->periods[stretch] += end - start;
        return;
    }
    share->visits = share->visits ?: NEW(uint32_t, life->ticks.count);
    share->running += end - start;
    /* A sample at the very end of a run was still taken in it. */
    end += end == stretch_end(life, stretch);
    for (size_t i = ticks_before(life, share, start);
         i < life->ticks.count && life->ticks.items[i].start < end; i++) {
        share->visits[i]++;
        share->all_visits++;
    }
}

static size_t first_range_reaching(const struct wait_cut *cut, uint64_t time)
{
    size_t low = 0, high = cut->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cut->ranges.items[middle].last < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A range from 1 s to 2 s is one second long, though it holds a sample at either end. */
static void add_piece(void *context, uint32_t life, size_t stretch, uint64_t start, uint64_t end)
{
    struct measuring *measuring = context;
    const struct wait_cut *cut = measuring->cut;
    if (!cut->has_ranges)
        add_uncut(measuring, life, stretch, start, end);
    for (size_t i = first_range_reaching(cut, start);
         i < cut->ranges.count && cut->ranges.items[i].first < end; i++)
        if (MAX(start, cut->ranges.items[i].first) < MIN(end, cut->ranges.items[i].last))
            add_uncut(measuring, life, stretch, MAX(start, cut->ranges.items[i].first),
                      MIN(end, cut->ranges.items[i].last));
}

static void add_window(struct measuring *measuring, struct life_window window)
{
    const struct life *life = &measuring->waits->lives.items[window.life];
    const struct stretch *stretches = life->stretches.items;
    size_t first = stretches_before(stretches, life->stretches.count, window.start);
    for (size_t i = first - !!first; i < life->stretches.count && stretches[i].start < window.end;
         i++) {
        uint64_t start = MAX(stretches[i].start, window.start);
        uint64_t end = MIN(stretch_end(life, i), window.end);
        if (start < end)
            add_piece(measuring, window.life, i, start, end);
    }
}

static struct life_window whole_life(const struct waits *waits, uint32_t life)
{
    return (struct life_window){life, waits->lives.items[life].start, waits->lives.items[life].end};
}

/* The usual cut needs no sums by stretch: each counts whole. */
static void add_whole_life(struct measuring *measuring, uint32_t index)
{
    const struct life *life = &measuring->waits->lives.items[index];
    const struct stretch *stretches = life->stretches.items;
    if (life->stretches.count &&
        (stretches->start < life->start || vec_last(&life->stretches)->start > life->end)) {
        add_window(measuring, whole_life(measuring->waits, index));
        return;
    }
    measuring->shares[index].is_whole = true;
    for (size_t i = 0; i < life->stretches.count; i++)
        if (stretches[i].state == STATE_RUNNING && stretches[i].start < stretch_end(life, i))
            add_uncut(measuring, index, i, stretches[i].start, stretch_end(life, i));
}

static void add_lives(struct measuring *measuring)
{
    if (measuring->cut->has_windows)
        vec_each (window, &measuring->cut->windows.list)
            add_window(measuring, *window);
    else
        for (uint32_t life = 0; life < measuring->waits->lives.count; life++)
            if (measuring->cut->has_ranges)
                add_window(measuring, whole_life(measuring->waits, life));
            else
                add_whole_life(measuring, life);
}

static void add_paths(struct measuring *measuring)
{
    const struct waits *waits = measuring->waits;
    if (measuring->cut->has_origins)
        vec_each (window, &measuring->cut->origins.list)
            critical_path_walk(waits, *window, add_piece, measuring);
    else if (waits->first_life != NO_ID)
        critical_path_walk(waits, whole_life(waits, waits->first_life), add_piece, measuring);
}

static void give_running(const struct waits *waits, const struct life *life,
                         const struct share *share, enum wait_event event, wait_sink *sink,
                         void *context)
{
    if (life->unsampled == NO_ID || waits->sites.items[life->unsampled].buckets[event] == NO_ID)
        return;
    uint64_t each = share->all_visits ? share->running / share->all_visits : 0;
    uint64_t spare = share->running - each * share->all_visits;
    for (size_t i = 0; i < life->ticks.count; i++) {
        uint64_t visits = share->visits ? share->visits[i] : 0;
        uint64_t extra = MIN(spare, visits);
        spare -= extra;
        sink(context, life->ticks.items[i],
             waits->sites.items[life->ticks.items[i].site].buckets[event], each * visits + extra);
    }
    sink(context, (struct stretch){life->start, life->unsampled, NO_CPU, STATE_RUNNING},
         waits->sites.items[life->unsampled].buckets[event], spare);
}

static void give_samples(const struct measuring *measuring, enum wait_event event, wait_sink *sink,
                         void *context)
{
    const struct waits *waits = measuring->waits;
    for (size_t index = 0; waits->has_event[event] && index < waits->lives.count; index++) {
        const struct life *life = &waits->lives.items[index];
        const struct share *share = &measuring->shares[index];
        for (size_t i = 0; i < life->stretches.count; i++) {
            struct stretch stretch = life->stretches.items[i];
            bucket_id bucket =
                stretch.site == NO_ID ? NO_ID : waits->sites.items[stretch.site].buckets[event];
            if (bucket != NO_ID && stretch_end(life, i) > stretch.start)
                sink(context, stretch, bucket,
                     share->is_whole  ? stretch_end(life, i) - stretch.start
                     : share->periods ? share->periods[i]
                                      : 0);
        }
        give_running(waits, life, share, event, sink, context);
    }
}

static void clear_shares(struct measuring *measuring)
{
    for (size_t i = 0; i < measuring->waits->lives.count; i++) {
        free(measuring->shares[i].periods);
        free(measuring->shares[i].visits);
        measuring->shares[i] = (struct share){0};
    }
}

static void give_loose(const struct waits *waits, const struct wait_cut *cut, wait_sink *sink,
                       void *context)
{
    vec_each (wait, &waits->loose) {
        uint64_t start = wait->end - MIN(wait->end, wait->length);
        uint64_t period = cut->has_ranges || cut->has_windows ? 0 : wait->length;
        for (size_t i = first_range_reaching(cut, start);
             !cut->has_windows && i < cut->ranges.count && cut->ranges.items[i].first < wait->end;
             i++)
            period +=
                MIN(wait->end, cut->ranges.items[i].last) - MAX(start, cut->ranges.items[i].first);
        sink(context, (struct stretch){start, wait->site, NO_CPU, STATE_UNKNOWN},
             waits->sites.items[wait->site].buckets[WAIT_WAITING], period);
    }
}

void waits_measure(const struct waits *waits, const struct wait_cut *cut, wait_sink *sink,
                   void *context)
{
    struct measuring measuring = {waits, cut, NEW(struct share, waits->lives.count)};
    add_lives(&measuring);
    give_samples(&measuring, WAIT_WALL, sink, context);
    give_samples(&measuring, WAIT_WAITING, sink, context);
    give_samples(&measuring, WAIT_WAKERS, sink, context);
    clear_shares(&measuring);
    if (waits->has_event[WAIT_PATH])
        add_paths(&measuring);
    give_samples(&measuring, WAIT_PATH, sink, context);
    clear_shares(&measuring);
    free(measuring.shares);
    give_loose(waits, cut, sink, context);
}
