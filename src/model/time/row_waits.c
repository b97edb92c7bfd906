#include "model/time/row_waits.h"

#include "model/keys/wait_keys.h"

struct row_waits {
    const struct hists *hists;
    struct intern_table groups; /* of the rows, by index */
    struct row_wait *rows;
};

static size_t size_of_groups(const struct hists *hists)
{
    return MAX(hists->request.key_count, 1) * sizeof(uint64_t);
}

/* The rows once more, split by KEY, which comes last. */
static struct hists *split_by(const struct hists *hists, size_t series, const struct sort_key *key,
                              struct job *job)
{
    struct hists_request request = hists->request;
    request.keys[request.key_count++] = key;
    request.series += series;
    request.series_count = 1;
    request.children = request.callchains = request.hierarchy = false;
    return hists_create(hists->selection, &request, job);
}

static uint32_t whole_row(const struct row_waits *waits, const struct hist_entry *part)
{
    return waits->hists->request.key_count
               ? intern_find(&waits->groups, part->groups, size_of_groups(waits->hists))
               : 0;
}

static bool add_states(struct row_waits *waits, size_t series, struct job *job)
{
    struct hists *parts = split_by(waits->hists, series, state_key, job);
    for (uint32_t i = 0; parts && i < parts->entry_count; i++) {
        const struct hist_entry *part = &parts->entries[i];
        uint32_t row = whole_row(waits, part);
        if (row < waits->hists->entry_count)
            waits->rows[row].in[part->groups[waits->hists->request.key_count]] +=
                part->values->self.period;
    }
    hists_destroy(parts);
    return parts;
}

/* Notes at OFFSET in each row the group of KEY that has over half of its Self. */
static bool add_majorities(struct row_waits *waits, size_t series, const struct sort_key *key,
                           size_t offset, struct job *job)
{
    const struct hists *hists = waits->hists;
    struct hists *parts = split_by(hists, series, key, job);
    for (uint32_t i = 0; parts && i < parts->entry_count; i++) {
        const struct hist_entry *part = &parts->entries[i];
        uint32_t row = whole_row(waits, part);
        if (row < hists->entry_count &&
            part->values->self.period > hists->entries[row].values[series].self.period / 2)
            memcpy((char *)&waits->rows[row] + offset, &part->groups[hists->request.key_count],
                   sizeof(uint64_t));
    }
    hists_destroy(parts);
    return parts;
}

struct row_waits *row_waits_create(const struct hists *hists, size_t series, struct job *job)
{
    struct row_waits *waits = NEW(struct row_waits, 1);
    *waits = (struct row_waits){hists, .rows = NEW(struct row_wait, hists->entry_count)};
    for (uint32_t i = 0; i < hists->entry_count; i++) {
        intern(&waits->groups, hists->entries[i].groups, size_of_groups(hists));
        waits->rows[i].call = waits->rows[i].waker = NO_ID;
    }
    if (hists->request.key_count == MAX_SORT_KEYS ||
        (add_states(waits, series, job) &&
         add_majorities(waits, series, wait_call_key, offsetof(struct row_wait, call), job) &&
         add_majorities(waits, series, waker_key, offsetof(struct row_wait, waker), job)))
        return waits;
    row_waits_destroy(waits);
    return NULL;
}

void row_waits_destroy(struct row_waits *waits)
{
    if (!waits)
        return;
    intern_deinit(&waits->groups);
    free(waits->rows);
    free(waits);
}

struct row_wait row_wait_of(const struct row_waits *waits, const struct hist_entry *row)
{
    if (row->index != NO_ID)
        return waits->rows[row->index];
    struct row_wait sum = {.call = NO_ID, .waker = NO_ID};
    for (size_t i = 0; i < row->child_count; i++) {
        struct row_wait part = row_wait_of(waits, row->children[i]);
        for (int state = 0; state < WAIT_STATES; state++)
            sum.in[state] += part.in[state];
    }
    return sum;
}
