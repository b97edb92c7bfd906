#include "model/functions/functions.h"

#include "model/functions/binaries.h"
#include "model/functions/frames_by_object.h"
#include "model/functions/identities.h"
#include "model/functions/template_name.h"
#include "model/profile/cache.h"
#include "model/profile/function_order.h"
#include "symbols/unwind/unwind.h"

enum key_kind { BY_IDENTITY, BY_ADDRESS, BY_NAME };

/* What makes two functions one. It has no padding. */
struct function_key {
    uint64_t within, which;
    uint16_t kind, cpumode;
    uint32_t inlined;
};

struct known_keys {
    struct intern_table functions;   /* ids are function ids */
    struct intern_table late_frames; /* ids count from profile.frame_count */
};

static void known_keys_deinit(void *cache)
{
    struct known_keys *known = cache;
    intern_deinit(&known->functions);
    intern_deinit(&known->late_frames);
}

static const struct cache_class known_keys_cache = {sizeof(struct known_keys), known_keys_deinit};

static function_id add_function(struct profile *profile, struct function_key key,
                                struct function function)
{
    key.cpumode = function.cpumode;
    key.inlined = function.inlined;
    struct known_keys *known = profile_cache(profile, &known_keys_cache);
    function_id id = intern(&known->functions, &key, sizeof key);
    if (id == profile->functions.count)
        stable_append(&profile->functions, &function, sizeof function);
    return id;
}

static function_id add_named_function(struct profile *profile, struct function like,
                                      const char *name)
{
    uint32_t name_id = profile_intern(profile, name);
    like.name = profile_string(profile, name_id);
    like.identity = NULL;
    return add_function(profile, (struct function_key){like.object_name, name_id, .kind = BY_NAME},
                        like);
}

const struct mapping *profile_code_mapping(const struct profile *profile,
                                           const struct object *object)
{
    const struct mapping *mapping = NULL;
    for (size_t i = 0; !mapping && i < profile->input_count; i++)
        mapping = machine_code_mapping(profile->inputs[i]->machine, object);
    return mapping;
}

/* Code without a symbol is known by the start of its function, if the unwind tables tell that. */
static uint64_t unnamed_offset(const struct frame *frame)
{
    uint64_t start;
    return frame->object && !object_is_absolute(frame->object) &&
                   unwind_function_start(frame->object, frame_lookup_offset(frame), &start)
               ? start
               : frame->offset;
}

/* A module's offsets are run-time addresses, which mean nothing to someone with only its file. */
static uint64_t shown_offset(const struct profile *profile, const struct frame *frame,
                             uint64_t offset)
{
    bool in_module = frame->object && object_kind(frame->object) == OBJECT_MODULE;
    const struct mapping *mapping = in_module ? profile_code_mapping(profile, frame->object) : NULL;
    return offset - (mapping ? mapping->start : 0);
}

static function_id real_function(struct profile *profile, const struct identity *identity,
                                 uint8_t cpumode)
{
    const struct body *body = identity->body;
    struct function function = {
        .object = body->object,
        .symbol = body->symbol,
        .name = identity->name,
        .identity = identity,
        .offset = body->symbol->start,
        .object_name = body->object_name,
        .cpumode = cpumode,
    };
    struct function_key key = {NO_ID, (uintptr_t)identity, .kind = BY_IDENTITY};
    return add_function(profile, key, function);
}

static function_id unnamed_function(struct profile *profile, const struct frame *frame,
                                    uint64_t offset, uint32_t object_name)
{
    struct function function = {
        .object = frame->object,
        .offset = shown_offset(profile, frame, offset),
        .object_name = object_name,
        .cpumode = frame->cpumode,
    };
    struct function_key key = {object_name, function.offset, .kind = BY_ADDRESS};
    return add_function(profile, key, function);
}

struct naming {
    struct profile *profile;
    const struct symbol **symbols;
    frame_id *firsts; /* for each with a symbol, the first frame with that and its mode */
    uint64_t *unnamed_offsets;
    struct job *job;
};

static void find_symbols(void *context, const uint32_t *frames, size_t count)
{
    struct naming *naming = context;
    struct intern_table seen = {0};
    VEC(frame_id) firsts = {0};
    for (size_t i = 0; i < count; i++)
        naming->symbols[frames[i]] = frame_symbol(profile_frame(naming->profile, frames[i]));
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = profile_frame(naming->profile, frames[i]);
        const struct symbol *symbol = naming->symbols[frames[i]];
        if (!symbol) {
            naming->unnamed_offsets[frames[i]] = unnamed_offset(frame);
            continue;
        }
        uint32_t index = intern_u64(&seen, (uintptr_t)symbol + frame->cpumode);
        if (index == firsts.count)
            vec_push(&firsts, frames[i]);
        naming->firsts[frames[i]] = firsts.items[index];
    }
    intern_deinit(&seen);
    vec_deinit(&firsts);
    job_advance(naming->job, count);
}

static void give_functions(const struct naming *naming)
{
    struct profile *profile = naming->profile;
    struct body **bodies = NEW(struct body *, profile->frame_count);
    if (profile->options.compares_builds)
        profile_pair_binaries(profile);
    for (frame_id id = 0; id < profile->frame_count; id++)
        if (naming->symbols[id] && naming->firsts[id] == id)
            bodies[id] = profile_symbol_body(profile, profile_frame(profile, id)->object,
                                             naming->symbols[id]);
    profile_settle_bodies(profile, naming->job);
    profile_label_namesakes(profile);
    const struct object *object = NULL;
    uint32_t object_name = profile_object_name(profile, object);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        struct frame *frame = stable_at(&profile->frames, id, sizeof *frame);
        if (naming->symbols[id] && naming->firsts[id] != id) {
            const struct frame *first = profile_frame(profile, naming->firsts[id]);
            frame->function = first->function;
            frame->tier = first->tier;
            continue;
        }
        if (!bodies[id] && frame->object != object) {
            object = frame->object;
            object_name = profile_object_name(profile, object);
        }
        frame->tier = bodies[id] ? bodies[id]->tier : 0;
        frame->function =
            bodies[id] ? real_function(profile, bodies[id]->identity, frame->cpumode)
                       : unnamed_function(profile, frame,
                                          object ? naming->unnamed_offsets[id] : frame->offset,
                                          object_name);
    }
    free(bodies);
}

bool profile_name_frames(struct profile *profile, const struct frame_key *keys, size_t count,
                         struct job *job)
{
    for (size_t i = 0; i < count; i++) {
        struct frame frame = {(struct object *)(uintptr_t)keys[i].object, keys[i].offset,
                              .cpumode = (uint8_t)keys[i].cpumode, .is_return = keys[i].is_return,
                              .inferred = (uint8_t)keys[i].inferred};
        stable_append(&profile->frames, &frame, sizeof frame);
    }
    profile->frame_count = (uint32_t)count;

    job_begin_stage(job, "Reading symbols", count);
    struct naming naming = {profile, NEW(const struct symbol *, count), NEW(frame_id, count),
                            NEW(uint64_t, count), job};
    bool whole = for_frames_by_object(profile, job, find_symbols, &naming);
    if (whole)
        give_functions(&naming);
    free(naming.symbols);
    free(naming.firsts);
    free(naming.unnamed_offsets);
    return whole;
}

static frame_id add_late_frame(struct profile *profile, struct frame frame)
{
    uint64_t key[] = {(uintptr_t)frame.object, frame.offset,
                      (uint64_t)frame.function << 32 | (uint64_t)frame.inline_depth << 16 |
                          (uint64_t)frame.cpumode << 8 | (uint64_t)frame.inferred << 2 |
                          (uint64_t)frame.calls_inlined << 1 | frame.is_return};
    struct known_keys *known = profile_cache(profile, &known_keys_cache);
    frame_id id = profile->frame_count + intern(&known->late_frames, key, sizeof key);
    if (id == profile->frames.count)
        stable_append(&profile->frames, &frame, sizeof frame);
    return id;
}

function_id profile_symbol_function(struct profile *profile, struct object *object,
                                    const struct symbol *symbol, uint8_t cpumode)
{
    struct body *body = profile_symbol_body(profile, object, symbol);
    profile_settle_bodies(profile, NULL);
    return real_function(profile, body->identity, cpumode);
}

frame_id profile_frame_at(struct profile *profile, struct object *object, uint64_t offset,
                          uint8_t cpumode)
{
    struct frame frame = {object, offset, .cpumode = cpumode};
    const struct symbol *symbol = object ? object_symbol_at(object, offset) : NULL;
    uint64_t start = symbol ? symbol->start : unnamed_offset(&frame);
    profile_lock(profile);
    frame.function =
        symbol ? profile_symbol_function(profile, object, symbol, cpumode)
               : unnamed_function(profile, &frame, start, profile_object_name(profile, object));
    frame.tier = symbol ? profile_symbol_body(profile, object, symbol)->tier : 0;
    frame_id id = add_late_frame(profile, frame);
    profile_unlock(profile);
    return id;
}

frame_id profile_inlined_frame(struct profile *profile, frame_id host,
                               const struct identity *identity, unsigned depth)
{
    struct frame frame = *profile_frame(profile, host);
    struct function function = *profile_function(profile, frame.function);
    bool stands_alone = profile->options.inlines_stand_alone;
    /* Between builds it is one function, whether a compiler inlined it or not. */
    if (stands_alone && identity->body->symbol &&
        profile_was_rebuilt(profile, function.object_name)) {
        frame.function = real_function(profile, identity, frame.cpumode);
    } else {
        function.name = identity->name;
        function.identity = identity;
        function.inlined = true;
        struct function_key key = {stands_alone ? NO_ID : frame.function, (uintptr_t)identity,
                                   .kind = BY_IDENTITY};
        frame.function = add_function(profile, key, function);
    }
    frame.inline_depth = (uint8_t)depth;
    return add_late_frame(profile, frame);
}

frame_id profile_host_frame(struct profile *profile, frame_id host)
{
    struct frame frame = *profile_frame(profile, host);
    frame.calls_inlined = true;
    return add_late_frame(profile, frame);
}

static bool is_template(const struct function *function)
{
    const char *name = function_name(function);
    return name && strchr(name, '<');
}

frame_id profile_frame_without_template(struct profile *profile, frame_id id)
{
    struct frame frame = *profile_frame(profile, id);
    const struct function *function = profile_function(profile, frame.function);
    if (!is_template(function))
        return id;
    struct text stripped = {0};
    strip_template_arguments(function_name(function), &stripped);
    frame.function = add_named_function(profile, *function, text_string(&stripped));
    text_deinit(&stripped);
    return add_late_frame(profile, frame);
}

struct instance {
    uint64_t period;
    frame_id frame;
};

static int costliest_first(const void *left, const void *right, void *profile)
{
    const struct instance *a = left;
    const struct instance *b = right;
    return COMPARE(b->period, a->period)
               ?: function_order(profile, profile_frame(profile, a->frame)->function,
                                 profile_frame(profile, b->frame)->function);
}

void profile_merge_templates(struct profile *profile)
{
    uint64_t *periods = NEW(uint64_t, profile->functions.count);
    for (bucket_id i = 0; i < profile->bucket_count; i++)
        periods[profile_frame(profile, profile->buckets[i].frame)->function] +=
            profile->bucket_costs[i].period;
    bool *seen = NEW(bool, profile->functions.count);
    VEC(struct instance) instances = {0};
    for (frame_id frame = 0; frame < profile->frame_count; frame++) {
        function_id function = profile_frame(profile, frame)->function;
        if (!seen[function] && is_template(profile_function(profile, function)))
            vec_push(&instances, {periods[function], frame});
        seen[function] = true;
    }
    if (instances.count)
        qsort_r(instances.items, instances.count, sizeof *instances.items, costliest_first,
                profile);
    vec_each (instance, &instances)
        profile_frame_without_template(profile, instance->frame);
    vec_deinit(&instances);
    free(seen);
    free(periods);
}

function_id profile_made_up_function(struct profile *profile, const char *name)
{
    struct function like = {.object_name = profile_object_name(profile, NULL),
                            .cpumode = CPUMODE_USER};
    return add_named_function(profile, like, name);
}

frame_id profile_made_up_frame(struct profile *profile, const char *name)
{
    function_id function = profile_made_up_function(profile, name);
    return add_late_frame(profile, (struct frame){.function = function, .cpumode = CPUMODE_USER});
}

frame_id profile_library_frame(struct profile *profile, const char *name, uint32_t object_name,
                               uint8_t cpumode)
{
    function_id function = add_named_function(
        profile, (struct function){.object_name = object_name, .cpumode = cpumode}, name);
    return add_late_frame(profile, (struct frame){.function = function, .cpumode = cpumode});
}

frame_id profile_hidden_frame(struct profile *profile)
{
    return profile_made_up_frame(profile, "[hidden]");
}

frame_id profile_cut_frame(struct profile *profile)
{
    return profile_made_up_frame(profile, "[cut stacks]");
}
