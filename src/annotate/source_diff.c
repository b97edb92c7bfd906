#include "annotate/source_diff.h"

#include "annotate/line_shifts.h"

struct matching {
    struct string_pool names; /* of sections, and of lines' texts */
    struct intern_table keys; /* of struct line_key */
    VEC(uint32_t) rows;       /* by key */
    bool by_text;
};

struct line_key {
    uint32_t section;
    uint32_t text; /* or else the number in the new source */
    uint32_t occurrence;
};

/* Walks one listing, giving its rows their keys. */
struct keying {
    struct matching *matching;
    const struct listing *listing;
    const struct line_shift *shifts; /* NULL for the new listing */
    uint32_t section;
    struct line_shift shift; /* of the nearest line above that has its own */
    struct intern_table seen;
    VEC(uint32_t) counts;
    struct text text;
};

/* The file that the function begins in, if it can be trusted. */
static const struct source_file *own_source(const struct annotation *annotation)
{
    const struct used_source *first = annotation->sources.items;
    return first && !first->is_stale && first->file->text ? first->file : NULL;
}

static bool key_of_row(struct keying *keying, const struct listing_row *row, struct line_key *key)
{
    const struct annotation *annotation = keying->listing->annotation;
    struct matching *matching = keying->matching;
    const struct used_source *source = &annotation->sources.items[row->source];
    text_clear(&keying->text);
    if (row->kind == ROW_SECTION) {
        keying->section = section_of_line(&matching->names, annotation, row->line);
        keying->shift.is_own = false;
    }
    if (row->kind == ROW_UNPLACED)
        *key = (struct line_key){0};
    if (row->kind != ROW_SOURCE)
        return row->kind == ROW_UNPLACED;
    if (keying->shifts && row->line != NO_ID &&
        keying->shifts[row->line].is_own >= keying->shift.is_own)
        keying->shift = keying->shifts[row->line];
    *key = (struct line_key){keying->section, row->number + keying->shift.distance, 0};
    if (!matching->by_text || !source->file->text)
        return true;
    listing_append_source(source->file, row->number, false, &keying->text);
    key->text = string_pool_add(&matching->names, text_string(&keying->text));
    uint32_t id = intern(&keying->seen, key, sizeof *key);
    if (id == keying->counts.count)
        vec_push(&keying->counts, 0);
    key->occurrence = ++keying->counts.items[id];
    return true;
}

static void keying_deinit(struct keying *keying)
{
    intern_deinit(&keying->seen);
    vec_deinit(&keying->counts);
    text_deinit(&keying->text);
}

static void index_new_rows(struct matching *matching, const struct listing *listing)
{
    struct keying keying = {.matching = matching, .listing = listing};
    struct line_key key;
    vec_each (row, &listing->rows)
        if (key_of_row(&keying, row, &key) &&
            intern(&matching->keys, &key, sizeof key) == matching->rows.count)
            vec_push(&matching->rows, row - listing->rows.items);
    keying_deinit(&keying);
}

void source_diff_init(struct source_diff *diff, const struct listing *listing,
                      const struct annotation *old)
{
    const struct source_file *before = own_source(old), *after = own_source(listing->annotation);
    struct matching matching = {.by_text = before && after && before != after};
    *diff = (struct source_diff){.old_costs = NEW(struct line_cost, listing->rows.count),
                                 .unmatched = old->totals->self};
    struct cost gone_in_section = {0, 0}, most_gone = {0, 0};
    index_new_rows(&matching, listing);

    struct listing old_listing;
    listing_init(&old_listing, old, listing->options, LISTING_SOURCE);
    struct line_shift *shifts = line_shifts_between(old, listing->annotation);
    struct keying keying = {.matching = &matching, .listing = &old_listing, .shifts = shifts};
    struct line_key key;
    for (size_t i = 0; i < old_listing.rows.count && old_listing.mode == LISTING_SOURCE; i++) {
        const struct listing_row *row = &old_listing.rows.items[i];
        const struct line_cost *cost = listing_row_costs(&old_listing, row);
        if (row->kind == ROW_SECTION)
            gone_in_section = (struct cost){0, 0};
        if (!key_of_row(&keying, row, &key) || !cost)
            continue;
        uint32_t id = intern_find(&matching.keys, &key, sizeof key);
        if (id == NO_ID) {
            cost_add(&gone_in_section, cost->inclusive);
            most_gone = gone_in_section.period > most_gone.period ? gone_in_section : most_gone;
            continue;
        }
        cost_add(&diff->old_costs[matching.rows.items[id]].self, cost->self);
        cost_add(&diff->old_costs[matching.rows.items[id]].inclusive, cost->inclusive);
        diff->unmatched = cost_minus(diff->unmatched, cost->self);
    }
    /* A call that is gone has no Self. Sections hold each other's cost, so they are not summed. */
    if (most_gone.period > diff->unmatched.period)
        diff->unmatched = most_gone;
    keying_deinit(&keying);
    free(shifts);
    listing_deinit(&old_listing);
    string_pool_deinit(&matching.names);
    intern_deinit(&matching.keys);
    vec_deinit(&matching.rows);
}

void source_diff_deinit(struct source_diff *diff)
{
    free(diff->old_costs);
    *diff = (struct source_diff){0};
}
