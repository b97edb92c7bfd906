#include "script/fields/stack_judge.h"

#include "model/functions/clone_suffix.h"
#include "model/functions/template_name.h"
#include "model/machine/place.h"
#include "model/profile/identity.h"
#include "model/stacks/stack_rules.h"
#include "symbols/names/demangle.h"
#include "symbols/unwind/unwind.h"

#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { MAX_KEPT_LEVELS = 1 << 20 };

struct place_key {
    const struct object *object;
    uint64_t offset;
    uint32_t cpumode, with_inlines;
    uint64_t return_address; /* only in folded code, which its caller may name */
};

/* What makes two functions one when recursion is folded. */
struct function_key {
    const struct object *object;
    uint64_t start; /* of the symbol; 0 for merged templates */
    uint32_t name, is_inlined;
};

/* A function at a place. Those of one place follow each other, and end with the real one. */
struct level {
    struct code_verdict verdict;
    const char *name;
    uint32_t function;
    bool is_inlined, may_be_folded;
    uint8_t library_rank; /* under --own-code */
    const char *library;  /* the name of its row, if it has a rank */
};

struct stack_judge {
    const struct matcher *matcher;
    struct stack_options options; /* for reading whole stacks */
    unsigned max_depth;
    bool folds, merges_templates, shows_own_code;
    struct owner_judge owners;
    struct stack_reader *reader;

    struct intern_table places, functions;
    VEC(uint32_t) first_levels; /* by place */
    VEC(struct level) levels;
    struct string_pool names;

    struct stack_entry sampled;
    VEC(struct shown_frame) shown;
    bool has_ended;          /* the frames further in are left out */
    uint64_t failed_by_self; /* the failed_kinds of the innermost frame that is shown */
    struct fold fold;
    /* What stands for the stack in hand if no frame is left, and its rank. */
    struct shown_frame library;
    uint8_t library_rank;
};

struct stack_judge *stack_judge_create(const struct input *input,
                                       const struct stack_options *options)
{
    struct stack_judge *judge = NEW(struct stack_judge, 1);
    *judge = (struct stack_judge){
        .matcher = options->matcher,
        .options = *options,
        .max_depth = options->max_depth,
        .folds = matcher_has(options->matcher, FILTER_FOLD_RECURSION),
        .merges_templates = matcher_has(options->matcher, FILTER_MERGE_TEMPLATES),
        .shows_own_code = matcher_has(options->matcher, FILTER_OWN_CODE),
        .owners.rules = matcher_owner_rules(options->matcher),
        .reader = stack_reader_create(input),
    };
    judge->options.max_depth = UINT_MAX;
    return judge;
}

struct stack_judge *stack_judge_create_for_rewriting(const struct input *input,
                                                     const struct stack_options *options)
{
    bool rewrites = options->matcher && matcher_stages(options->matcher) & STAGES_THAT_REWRITE;
    return rewrites || options->stop_at ? stack_judge_create(input, options) : NULL;
}

static void forget_places(struct stack_judge *judge)
{
    intern_deinit(&judge->places);
    intern_deinit(&judge->functions);
    vec_deinit(&judge->first_levels);
    vec_deinit(&judge->levels);
    string_pool_deinit(&judge->names);
    judge->names = (struct string_pool){0};
    fold_deinit(&judge->fold);
}

void stack_judge_destroy(struct stack_judge *judge)
{
    if (!judge)
        return;
    forget_places(judge);
    stack_reader_destroy(judge->reader);
    owner_judge_deinit(&judge->owners);
    vec_deinit(&judge->shown);
    free(judge);
}

static void judge_library(struct stack_judge *judge, const struct written_code *code,
                          struct level *level)
{
    struct owner owner = judge_owner(&judge->owners, code);
    if (!(level->library_rank = owner.rank))
        return;
    struct text label = {0};
    owner_label(&owner, code, &label);
    level->library =
        string_pool_get(&judge->names, string_pool_add(&judge->names, text_string(&label)));
    text_deinit(&label);
}

/* Also asks by the names that a report gives namesakes, as far as they need no debug information:
 * `work(int)` and `step (reader.c)`. A regex sees only the first label, so that is the plain name.
 */
static struct code_verdict judge_code(const struct stack_judge *judge, struct code_facts facts,
                                      const struct symbol *symbol)
{
    if (!symbol || !(matcher_stages(judge->matcher) & STAGES_OF_CODE))
        return matcher_judge_code(judge->matcher, &facts);
    const char *raw = symbol->raw_name;
    char *linkage = xstrndup(raw, (size_t)(clone_suffix(raw) - raw));
    char *signature = demangle_signature(linkage);
    char *with_unit =
        xasprintf("%s (%s)", facts.function,
                  symbol->binding != STB_LOCAL ? "global" : basename(symbol->file ?: ""));
    struct label by_unit = {with_unit}, by_signature = {signature ?: with_unit, &by_unit};
    facts.labels = &(struct label){facts.function, &by_signature};
    struct code_verdict verdict = matcher_judge_code(judge->matcher, &facts);
    free(linkage);
    free(signature);
    free(with_unit);
    return verdict;
}

static void add_level(struct stack_judge *judge, const struct place *place, const char *name,
                      uint32_t origin, bool is_inlined)
{
    char number[sizeof "0x" + 16];
    uint64_t start = place->at.offset;
    if (!place->symbol && place->at.object && !object_is_absolute(place->at.object))
        unwind_function_start(place->at.object, start - place->is_return, &start);
    snprintf(number, sizeof number, "0x%016" PRIx64, start);
    struct object *object = place->at.object;
    struct code_facts facts = {
        .function = name ?: number,
        .object_name = object ? object_short_name(object) : "[unknown]",
        .object = object,
        .written = {object, place->symbol, origin, name, cpumode_is_privileged(place->cpumode)},
        .is_named = name != NULL,
        .is_kernel = place->cpumode == CPUMODE_KERNEL,
    };
    struct text stripped = {0};
    if (judge->merges_templates && strchr(facts.function, '<'))
        strip_template_arguments(facts.function, &stripped);
    uint32_t id =
        string_pool_add(&judge->names, stripped.length ? text_string(&stripped) : facts.function);
    struct function_key key = {object, place->symbol && !stripped.length ? place->symbol->start : 0,
                               id, is_inlined};
    vec_push(&judge->levels, {judge_code(judge, facts, is_inlined ? NULL : place->symbol),
                              name ? string_pool_get(&judge->names, id) : NULL,
                              intern(&judge->functions, &key, sizeof key), is_inlined,
                              place->symbol && place->symbol->may_be_folded});
    if (judge->shows_own_code)
        judge_library(judge, &facts.written, vec_last(&judge->levels));
    text_deinit(&stripped);
}

/* Valid until the next call. */
static const struct level *levels_at(struct stack_judge *judge, const struct full_sample *full,
                                     struct stack_entry entry, bool with_inlines,
                                     uint64_t return_address)
{
    with_inlines &= entry.inferred != INFERRED_FUNCTION;
    struct location at = thread_locate(&full->thread, entry.cpumode, entry.address, entry.is_return,
                                       full->sample->time);
    struct place_key key = {at.object, at.offset - entry.is_return, entry.cpumode, with_inlines,
                            return_address};
    uint32_t id = intern(&judge->places, &key, sizeof key);
    if (id == judge->first_levels.count) {
        vec_push(&judge->first_levels, judge->levels.count);
        struct place place = place_named(at, entry.cpumode, entry.is_return);
        if (return_address)
            place_name_by_caller(&place, full, return_address);
        struct inline_frame inlines[MAX_INLINE_DEPTH];
        size_t count = with_inlines ? place_inlines(&place, inlines) : 0;
        for (size_t i = 0; i < count; i++)
            add_level(judge, &place, inlines[i].name, inlines[i].origin, true);
        add_level(judge, &place, place_symbol_name(&place), NO_ID, false);
    }
    return &judge->levels.items[judge->first_levels.items[id]];
}

/* ENTRY stands for the stack's frame INDEX. */
static const struct level *levels_in(struct stack_judge *judge, const struct full_sample *full,
                                     const struct sample_stack *stack, size_t index,
                                     struct stack_entry entry, bool with_inlines)
{
    const struct level *levels = levels_at(judge, full, entry, with_inlines, 0);
    if (!levels->may_be_folded || index + 1 >= stack->count || !stack->entries[index + 1].is_return)
        return levels;
    return levels_at(judge, full, entry, with_inlines, stack->entries[index + 1].address);
}

static const struct level *sampled_levels(struct stack_judge *judge, const struct full_sample *full)
{
    const struct level *levels = levels_at(judge, full, judge->sampled, false, 0);
    if (!levels->may_be_folded)
        return levels;
    struct sample_stack stack = sample_stack_read(judge->reader, full, &judge->options);
    return levels_in(judge, full, &stack, 0, judge->sampled, false);
}

static void begin_sample(struct stack_judge *judge, const struct full_sample *full)
{
    if (judge->levels.count >= MAX_KEPT_LEVELS)
        forget_places(judge);
    judge->sampled = (struct stack_entry){full->sample->ip, full->sample->cpumode, false};
}

static void add_verdicts(struct code_verdict *sum, const struct level *level)
{
    do
        verdict_add(sum, level->verdict);
    while (level++->is_inlined);
}

/* Under --own-code, the frame that has taken the sampled one's place may match instead. */
static bool passes_as_sampled(struct stack_judge *judge, const struct full_sample *full)
{
    uint64_t failed = sampled_levels(judge, full)->verdict.failed_kinds;
    if (!failed || !judge->shows_own_code)
        return !failed;
    stack_judge_rewrite(judge, full, true);
    return !(failed & (judge->failed_by_self | filter_kind_bit(FILTER_NAMED)));
}

bool stack_judge_keeps(struct stack_judge *judge, const struct full_sample *full)
{
    begin_sample(judge, full);
    if (!passes_as_sampled(judge, full))
        return false;
    if (!(matcher_stages(judge->matcher) & (STAGE_FOCUS | STAGE_EXCLUDE)))
        return true;
    struct sample_stack stack = sample_stack_read(judge->reader, full, &judge->options);
    struct code_verdict sum = {0};
    add_verdicts(&sum, levels_in(judge, full, &stack, 0, judge->sampled, stack.with_inlines));
    for (size_t i = 0; i < stack.count; i++)
        add_verdicts(&sum, levels_in(judge, full, &stack, i, stack.entries[i], stack.with_inlines));
    return !sum.excluded && sum.focus == matcher_focus_bits(judge->matcher);
}

/* Adds the functions at ENTRY, outermost first. */
static void show_place(struct stack_judge *judge, const struct full_sample *full,
                       const struct sample_stack *stack, size_t index, struct stack_entry entry)
{
    const struct level *levels = levels_in(judge, full, stack, index, entry, stack->with_inlines);
    size_t count = 1;
    while (levels[count - 1].is_inlined)
        count++;
    for (size_t i = count; !judge->has_ended && i-- > 0;) {
        judge->has_ended = levels[i].verdict.ends_stack;
        if (levels[i].verdict.hidden)
            continue;
        if (levels[i].library_rank > judge->library_rank) {
            judge->library = (struct shown_frame){entry, (uint8_t)i, false, levels[i].library};
            judge->library_rank = levels[i].library_rank;
        }
        if (levels[i].library_rank)
            continue;
        judge->failed_by_self = levels[i].verdict.failed_kinds;
        if (judge->folds) {
            fold_push(&judge->fold, levels[i].function);
            judge->shown.count = judge->fold.depth - 1;
        }
        vec_push(&judge->shown, {entry, (uint8_t)i, levels[i].is_inlined, levels[i].name});
    }
}

bool is_among_names(const char *name, const char *list)
{
    size_t length = name && list ? strlen(name) : 0;
    for (const char *at = list; length && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ',') && (!at[length] || at[length] == ','))
            return true;
    return false;
}

struct shown_stack stack_judge_rewrite(struct stack_judge *judge, const struct full_sample *full,
                                       bool may_show_inlines)
{
    begin_sample(judge, full);
    struct sample_stack stack = sample_stack_read(judge->reader, full, &judge->options);
    stack.with_inlines &= may_show_inlines;
    judge->shown.count = judge->fold.depth = 0;
    judge->has_ended = false;
    judge->failed_by_self = UINT64_MAX;
    judge->library = (struct shown_frame){{0, CPUMODE_USER, false}, .name = "[hidden]"};
    judge->library_rank = NO_LIBRARY;
    for (size_t i = stack.count; i-- > 0;)
        show_place(judge, full, &stack, i, sample_stack_entry(&stack, i));
    if (!stack.count)
        show_place(judge, full, &stack, 0, judge->sampled);
    if (!judge->shown.count)
        vec_push(&judge->shown, judge->library);

    struct shown_frame *frames = judge->shown.items;
    for (size_t low = 0, high = judge->shown.count - 1; low < high; low++, high--) {
        struct shown_frame outer = frames[low];
        frames[low] = frames[high];
        frames[high] = outer;
    }
    size_t count = 0;
    for (size_t real = 0; count < judge->shown.count && real < (judge->max_depth ?: SIZE_MAX);) {
        real += !frames[count].is_inlined;
        if (is_among_names(frames[count++].name, judge->options.stop_at))
            break;
    }
    return (struct shown_stack){frames, count, stack};
}
