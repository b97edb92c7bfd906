#include "model/branch/branch_keys.h"

#include "model/branch/branches.h"

#include <inttypes.h>

/* A key that is a frame key applied to one end of the branch. */
struct end_key {
    const struct sort_key *const *key; /* NULL: the frame itself */
    bool is_target;
};

static uint64_t group_end(const struct sort_key *key, struct profile *profile,
                          const struct key_input *input)
{
    const struct end_key *end = key->data;
    struct key_input at_end = {
        input->context, end->is_target ? input->branch->to : input->branch->from,
        NO_ID,          NO_ID,
        NULL,           NULL};
    uint64_t group = end->key ? (*end->key)->group(*end->key, profile, &at_end) : at_end.frame;
    /* As in perf, addresses without a symbol share a row only if they were equal at run time. */
    uint64_t mapping = end->is_target ? input->branch->to_mapping : input->branch->from_mapping;
    return !end->key || end->key == &symbol_key ? mapping << 32 | group : group;
}

static void label_end(const struct sort_key *key, const struct profile *profile, uint64_t group,
                      struct text *out)
{
    const struct sort_key *inner = *((const struct end_key *)key->data)->key;
    inner->label(inner, profile, (uint32_t)group, out);
}

/* perf's order: functions by address, and names backwards. */
static int order_ends(const struct sort_key *key, const struct profile *profile, uint64_t a,
                      uint64_t b)
{
    const struct sort_key *inner = *((const struct end_key *)key->data)->key;
    if (inner != symbol_key)
        return sort_key_order(inner, profile, inner == dso_key ? b : a, inner == dso_key ? a : b);
    const struct function *left = profile_function(profile, (function_id)a);
    const struct function *right = profile_function(profile, (function_id)b);
    /* A function that is merged from several recordings has no one address. */
    bool has_address = profile->input_count == 1 || !left->symbol;
    return COMPARE(!left->symbol, !right->symbol)
               ?: COMPARE(a >> 32, b >> 32)
               ?: (has_address ? COMPARE(left->offset, right->offset) : 0)
               ?: sort_key_order(inner, profile, (function_id)a, (function_id)b);
}

static void label_address(const struct sort_key *key UNUSED, const struct profile *profile,
                          uint64_t group, struct text *out)
{
    const struct frame *frame = profile_frame(profile, (frame_id)group);
    const struct function *function = profile_function(profile, frame->function);
    function_label_at(function, frame_distance(profile, frame), out);
}

static uint64_t group_block(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                            const struct key_input *input)
{
    return (uint64_t)input->branch->block_start << 32 | input->branch->from;
}

static void label_block(const struct sort_key *key UNUSED, const struct profile *profile,
                        uint64_t group, struct text *out)
{
    text_append_char(out, '[');
    frame_label_line(profile, (frame_id)(group >> 32), out);
    text_append(out, " -> ");
    frame_label_line(profile, (frame_id)group, out);
    text_append_char(out, ']');
}

static uint64_t group_prediction(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                                 const struct key_input *input)
{
    return input->branch->predicted ? 0 : input->branch->mispredicted ? 1 : 2;
}

static uint64_t group_transaction(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                                  const struct key_input *input)
{
    return input->branch->in_transaction;
}

static uint64_t group_abort(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                            const struct key_input *input)
{
    return input->branch->aborted;
}

/* The key's data is a word for each group. */
static void label_word(const struct sort_key *key, const struct profile *profile UNUSED,
                       uint64_t group, struct text *out)
{
    text_append(out, ((const char *const *)key->data)[group]);
}

static uint64_t group_cycles(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                             const struct key_input *input)
{
    return input->branch->cycles;
}

static void label_cycles(const struct sort_key *key, const struct profile *profile, uint64_t group,
                         struct text *out)
{
    if (group)
        label_number(key, profile, group, out);
    else
        text_append_char(out, '-');
}

static int order_cycles(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,
                        uint64_t a, uint64_t b)
{
    return COMPARE(b, a);
}

#define END(key, is_target)                                                                        \
    KEY_BRANCH, NEEDS_RECORD, .group = group_end, .label = label_end, .order = order_ends,         \
                              .data = &(const struct end_key)                                      \
    {                                                                                              \
        &(key), is_target                                                                          \
    }
#define ADDRESS(is_target)                                                                         \
    KEY_BRANCH, NEEDS_RECORD, .group = group_end, .label = label_address,                          \
                              .data = &(const struct end_key)                                      \
    {                                                                                              \
        NULL, is_target                                                                            \
    }
#define FLAG(grouper, ...)                                                                         \
    KEY_BRANCH, NEEDS_RECORD, .group = (grouper), .label = label_word,                             \
                              .data = (const char *const[])                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const struct sort_key branch_keys[] = {
    {"block", NULL, "[Program Block Range]",
     "the straight run of code between two branches, by its cycles", KEY_BRANCH, NEEDS_RECORD,
     .group = group_block, .label = label_block},
    {"dso_from", NULL, "Source Shared Object", "the object that a branch left",
     END(dso_key, false)},
    {"dso_to", NULL, "Target Shared Object", "the object that a branch went to",
     END(dso_key, true)},
    {"symbol_from", "sym_from", "Source Symbol", "the function that a branch left",
     END(symbol_key, false)},
    {"symbol_to", "sym_to", "Target Symbol", "the function that a branch went to",
     END(symbol_key, true)},
    {"srcline_from", NULL, "From Source:Line", "the source line of a branch",
     END(srcline_key, false)},
    {"srcline_to", NULL, "To Source:Line", "the source line of its target", END(srcline_key, true)},
    {"addr_from", NULL, "Source Address", "the address of a branch", ADDRESS(false)},
    {"addr_to", NULL, "Target Address", "the address of its target", ADDRESS(true)},
    {"mispredict", NULL, "Branch Mispredicted", "whether the CPU guessed a branch wrong",
     FLAG(group_prediction, "N", "Y", "N/A")},
    {"cycles", NULL, "Basic Block Cycles", "the cycles since the branch before", KEY_BRANCH,
     NEEDS_RECORD, .is_numeric = true, .group = group_cycles, .label = label_cycles,
     .order = order_cycles},
    {"in_tx", NULL, "Branch in transaction", "whether a branch was within a transaction",
     FLAG(group_transaction, ".", "T")},
    {"abort", NULL, "Transaction abort", "whether a branch was a transaction's abort",
     FLAG(group_abort, ".", "A")},
    {0},
};

const struct sort_key *const block_key = &branch_keys[0];

bool key_groups_functions(const struct sort_key *key)
{
    return key == symbol_key ||
           (key->group == group_end && ((const struct end_key *)key->data)->key == &symbol_key);
}
