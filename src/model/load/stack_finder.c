#include "model/load/stack_finder.h"

void stack_finder_init(struct stack_finder *finder, const struct input *input,
                       struct tables *tables)
{
    *finder = (struct stack_finder){tables, stack_reader_create(input)};
    finder->addresses =
        cache_lines_allocate(sizeof *finder->addresses << RECENT_ADDRESS_BITS, &finder->block);
}

void stack_finder_deinit(struct stack_finder *finder)
{
    stack_reader_destroy(finder->reader);
    free(finder->block);
    vec_deinit(&finder->located);
}

void frame_locate(const struct stack_finder *finder, const struct thread_state *thread,
                  const struct stack_entry *entry, uint64_t time, struct located_frame *located)
{
    struct location location =
        thread_locate(thread, entry->cpumode, entry->address, entry->is_return, time);
    located->key = (struct frame_key){(uintptr_t)location.object, location.offset, entry->cpumode,
                                      entry->is_return, entry->inferred};
    located->hash = (uint32_t)hash_bytes(&located->key, sizeof located->key);
    intern_prefetch(&finder->tables->frames, located->hash);
    located->doubts = !location.object ? DOUBT_UNMAPPED
                      : location.mapping->absolute && object_has_timed_code(location.object)
                          ? DOUBT_TIMED
                          : 0;
}

frame_id frame_of_located(struct stack_finder *finder, const struct thread_state *thread,
                          const struct stack_entry *entry, const struct located_frame *located)
{
    frame_id frame =
        intern_hashed(&finder->tables->frames, &located->key, sizeof located->key, located->hash);
    if (located->doubts != DOUBT_TIMED)
        *recent_slot(finder, entry->address) =
            (struct recent_address){entry->address,
                                    stamp_of(thread, entry->cpumode),
                                    frame + 1,
                                    entry->cpumode,
                                    entry->is_return,
                                    !located->doubts,
                                    entry->inferred,
                                    NO_ID,
                                    NO_ID};
    return frame;
}

/* Makes RECENT, which holds the outer ones already, the path of all COUNT CALLERS. It is left short
 * of any whose code is timed. Returns the doubts of those that were added. */
static unsigned add_inner(struct stack_finder *finder, const struct thread_state *thread,
                          recent_callers *recent, const struct stack_entry *callers, size_t count,
                          uint64_t time)
{
    size_t shared = recent->count;
    for (size_t i = 0; i < count - shared; i++)
        prefetch(recent_slot(finder, callers[i].address));
    vec_reserve(recent, count - shared);
    struct recent_caller *path = recent->items;
    unsigned doubts = shared && !path[shared - 1].all_mapped ? DOUBT_UNMAPPED : 0;
    uint32_t hash = shared ? path[shared - 1].path_hash : 0;
    vec_reserve(&finder->located, count);
    struct located_frame *located = finder->located.items;
    for (size_t i = shared; i < count; i++) {
        path[i].entry = callers[count - 1 - i];
        path[i].frame = frame_seek(finder, thread, &path[i].entry, time, &located[i]);
    }
    for (size_t i = shared; i < count; i++) {
        if (path[i].frame == NO_ID)
            path[i].frame = frame_of_located(finder, thread, &path[i].entry, &located[i]);
        doubts |= located[i].doubts;
        path[i].all_mapped = !(doubts & DOUBT_UNMAPPED);
        path[i].path_hash = hash = path_hash(hash, path[i].frame);
        intern_prefetch(&finder->tables->stacks, hash);
        recent->count += !(doubts & DOUBT_TIMED);
    }
    stack_id stack = shared ? path[shared - 1].stack : NO_ID;
    for (size_t i = shared; i < count; i++)
        path[i].stack = stack =
            tables_stack(finder->tables, (struct stack){stack, path[i].frame}, path[i].path_hash);
    return doubts;
}

struct found_callers callers_in(struct stack_finder *finder, const struct thread_state *thread,
                                recent_callers *recent, struct raw_stack stack, uint64_t ip,
                                uint64_t time)
{
    size_t repeated = stack.count && stack.entries[0].address == ip;
    size_t count = stack.count - repeated, shared = 0;
    if (!count)
        return (struct found_callers){NO_ID, 0, stack.end, !stack.heeds_all_mappings, false};
    const struct stack_entry *callers = stack.entries + repeated;
    for (size_t known = MIN(count, recent->count);
         shared < known &&
         same_stack_entry(&recent->items[shared].entry, &callers[count - 1 - shared]);)
        shared++;
    unsigned doubts = 0;
    if (shared < count) {
        recent->count = shared;
        doubts = add_inner(finder, thread, recent, callers, count, time);
    }
    const struct recent_caller *innermost = &recent->items[count - 1];
    return (struct found_callers){innermost->stack, innermost->path_hash, stack.end,
                                  innermost->all_mapped && !stack.heeds_all_mappings,
                                  doubts & DOUBT_TIMED};
}

struct found_callers callers_of_sample(struct stack_finder *finder,
                                       const struct thread_state *thread, recent_callers *recent,
                                       const struct sample *sample)
{
    return callers_in(finder, thread, recent, stack_read(finder->reader, sample, thread),
                      sample->ip, sample->time);
}
