#include "browser/views/calltrace/call_search.h"

#include "base/pattern.h"
#include "model/filter/filtered_times.h"
#include "model/profile/time_ranges.h"
#include "model/rows/thread_costs.h"

struct searcher {
    struct call_search *search;
    struct call_reader *reader;
    struct pattern pattern;
    struct time_range times;
    struct intern_table rejected; /* symbols */
    struct job *job;
};

static uint8_t *threads_with_samples(const struct call_search *search)
{
    struct series series = {NO_ID, NO_ID};
    thread_costs costs = thread_costs_of(search->scene->selection, series, NULL);
    struct intern_table tids = {0};
    vec_each (cost, &costs)
        intern_u64(&tids, (uint32_t)cost->tid);
    uint8_t *shown = NEW(uint8_t, search->index->threads.count);
    for (size_t i = 0; i < search->index->threads.count; i++)
        shown[i] = intern_find_u64(&tids, (uint32_t)search->index->threads.items[i].tid) != NO_ID;
    intern_deinit(&tids);
    vec_deinit(&costs);
    return shown;
}

static bool is_wanted(struct searcher *searcher, const struct call_row *row)
{
    const struct call_search *search = searcher->search;
    if (row->kind != ROW_CALL || row->time < searcher->times.first)
        return false;
    if (search->function == NO_ID && !search->pattern)
        return true;
    struct location location = call_row_locate(search->index, row);
    const struct symbol *symbol =
        location.object ? object_symbol_at(location.object, location.offset) : NULL;
    if (!symbol)
        return false;
    if (search->function != NO_ID)
        return symbol == profile_function(search->scene->profile, search->function)->symbol;
    uint32_t known = searcher->rejected.count;
    return intern_u64(&searcher->rejected, (uintptr_t)symbol) == known &&
           pattern_matches(&searcher->pattern, symbol_name(location.object, symbol));
}

static bool search_thread(struct searcher *searcher, uint32_t thread, uint64_t from, uint64_t until)
{
    struct call_search *search = searcher->search;
    struct call_row *row = &search->row;
    if (search->shown_threads && !search->shown_threads[thread])
        return false;
    uint64_t position = call_position_near(search->index, thread, searcher->times.first);
    for (position = MAX(position, from);
         !job_cancelled(searcher->job) &&
         call_reader_from(searcher->reader, thread, position, row) && row->position < until &&
         row->time <= searcher->times.last;
         position = row->position + 1) {
        if (is_wanted(searcher, row))
            return true;
        if (row->position >> SLICE_STEP_BITS != position >> SLICE_STEP_BITS)
            job_advance(searcher->job,
                        (row->position >> SLICE_STEP_BITS) - (position >> SLICE_STEP_BITS));
    }
    return false;
}

void call_search_run(struct call_search *search, struct job *job)
{
    const struct call_index *index = search->index;
    struct searcher searcher = {
        search, call_reader_create(index), .job = job,
        .times = filtered_times(&search->scene->selection->filters, search->scene->profile)};
    pattern_init(&searcher.pattern, search->pattern ?: "");
    if (search->scene->selection->filters.list.count)
        search->shown_threads = threads_with_samples(search);
    uint64_t slices = 0;
    vec_each (thread, &index->threads)
        slices += thread->slices.count;
    job_begin_stage(job, "Searching the trace", slices);

    size_t count = index->threads.count;
    for (size_t i = 0; i <= count && !search->found; i++)
        search->found =
            search_thread(&searcher, (uint32_t)((search->thread + i) % count),
                          i ? 0 : search->position, i < count ? NO_POSITION : search->position);
    pattern_deinit(&searcher.pattern);
    intern_deinit(&searcher.rejected);
    call_reader_destroy(searcher.reader);
}
