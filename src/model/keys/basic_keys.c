#include "model/keys/basic_keys.h"

#include "model/functions/functions.h"
#include "model/profile/cache.h"
#include "model/profile/function_order.h"

#include <regex.h>

#define GROUP(name)                                                                                \
    static uint64_t name(const struct sort_key *key UNUSED, struct profile *profile UNUSED,        \
                         const struct key_input *input)
#define LABEL(name)                                                                                \
    static void name(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,      \
                     uint64_t group, struct text *out)
#define ORDER(name)                                                                                \
    static int name(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,       \
                    uint64_t a, uint64_t b)

enum { DEFAULT_TIME_QUANTUM = 100000000 };
static const char default_parent_pattern[] = "^sys_|^do_page_fault";

static const struct function *function_in(const struct profile *profile,
                                          const struct key_input *input)
{
    return profile_function(profile, profile_frame(profile, input->frame)->function);
}

ORDER(rising)
{
    return COMPARE(a, b);
}

ORDER(falling)
{
    return COMPARE(b, a);
}

GROUP(comm_group)
{
    return input->context->comm;
}

GROUP(thread_group)
{
    return (uint64_t)(uint32_t)input->context->tid << 8 | input->context->input;
}

GROUP(process_group)
{
    return (uint64_t)(uint32_t)input->context->pid << 8 | input->context->input;
}

LABEL(thread_label)
{
    int32_t tid = (int32_t)(group >> 8);
    struct thread_state last = machine_thread(profile->inputs[group & 0xff]->machine, -1, tid,
                                              (struct moment){UINT64_MAX, 0});
    if (last.report_comm)
        text_printf(out, "%7d:%s", tid, last.report_comm);
    else
        text_printf(out, "%7d::%d", tid, tid);
}

GROUP(file_group)
{
    return input->context->input;
}

LABEL(file_label)
{
    text_append(out, profile->inputs[group]->name);
}

GROUP(dso_group)
{
    return function_in(profile, input)->object_name;
}

GROUP(symbol_group)
{
    return profile_frame(profile, input->frame)->function;
}

LABEL(symbol_label)
{
    const struct function *function = profile_function(profile, (function_id)group);
    function_label(function, out);
    if (function->inlined)
        text_append(out, INLINED_SUFFIX);
}

ORDER(symbol_order)
{
    return function_order(profile, (function_id)a, (function_id)b);
}

GROUP(dso_size_group)
{
    const struct mapping *code =
        profile_code_mapping(profile, profile_frame(profile, input->frame)->object);
    return code ? code->end - code->start : 0;
}

GROUP(symbol_size_group)
{
    const struct symbol *symbol = frame_symbol(profile_frame(profile, input->frame));
    return symbol ? symbol->size : 0;
}

LABEL(size_label)
{
    if (group)
        text_append_decimal(out, group, 0, ' ');
    else
        text_append(out, "unknown");
}

uint64_t frame_distance(const struct profile *profile, const struct frame *frame)
{
    const struct symbol *symbol = frame_symbol(frame);
    if (symbol)
        return frame->offset - symbol->start;
    bool may_have_bounds = frame->object && !object_is_absolute(frame->object);
    return may_have_bounds ? frame->offset - profile_function(profile, frame->function)->offset : 0;
}

void function_label_at(const struct function *function, uint64_t distance, struct text *out)
{
    struct function place = *function;
    place.offset += distance;
    text_printf(out, "[%c] ", cpumode_letter(function->cpumode));
    function_label(&place, out);
    if (function->symbol)
        text_printf(out, "+0x%llx", (unsigned long long)distance);
}

/* The function above, and how far into it below. */
GROUP(symoff_group)
{
    const struct frame *frame = profile_frame(profile, input->frame);
    return (uint64_t)frame->function << 32 | (uint32_t)frame_distance(profile, frame);
}

LABEL(symoff_label)
{
    function_label_at(profile_function(profile, (function_id)(group >> 32)), (uint32_t)group, out);
}

/* As perf's, it does not say where in the function. */
LABEL(code_symbol_label)
{
    struct function place = *profile_function(profile, (function_id)(group >> 32));
    place.offset += (uint32_t)group;
    text_printf(out, "[%c] ", cpumode_letter(place.cpumode));
    function_label(&place, out);
}

ORDER(symoff_order)
{
    return function_order(profile, (function_id)(a >> 32), (function_id)(b >> 32))
               ?: COMPARE((uint32_t)a, (uint32_t)b);
}

GROUP(address_group)
{
    return profile_frame(profile, input->frame)->offset;
}

LABEL(address_label)
{
    text_append(out, "0x");
    text_append_hex(out, group, 0, ' ');
}

static const char *shown_path(const struct profile *profile, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && !profile->options.full_source_path ? slash + 1 : path;
}

void frame_label_line(const struct profile *profile, frame_id frame, struct text *out)
{
    const struct frame *place = profile_frame(profile, frame);
    const struct symbol *symbol = frame_symbol(place);
    const char *file;
    unsigned line;
    if (profile_source_line(profile, frame, &file, &line))
        text_printf(out, "%s:%u", shown_path(profile, file), line);
    else if (symbol)
        text_printf(out, "%s+%llu", symbol_name(place->object, symbol),
                    (unsigned long long)(place->offset - symbol->start));
    else if (place->object)
        text_printf(out, "%s[%llx]", object_short_name(place->object),
                    (unsigned long long)place->offset);
    else
        text_append(out, "??:0");
}

GROUP(srcline_group)
{
    struct text text = {0};
    frame_label_line(profile, input->frame, &text);
    return profile_intern_text(profile, &text);
}

GROUP(srcfile_group)
{
    const char *file;
    unsigned line;
    bool known = profile_source_line(profile, input->frame, &file, &line);
    return profile_intern(profile, known ? shown_path(profile, file) : "");
}

/* The innermost function whose name matches: for each stack, and after them for each frame. */
static function_id *find_parents(const struct profile *profile)
{
    function_id *parents = NEW(function_id, (size_t)profile->stack_count + profile->frame_count);
    function_id *of_frame = parents + profile->stack_count;
    regex_t pattern;
    bool valid = !regcomp(&pattern, profile->options.parent_pattern ?: default_parent_pattern,
                          REG_EXTENDED | REG_NOSUB);
    for (frame_id i = 0; i < profile->frame_count; i++) {
        function_id function = profile_frame(profile, i)->function;
        const char *name = function_name(profile_function(profile, function));
        of_frame[i] = valid && name && !regexec(&pattern, name, 0, NULL, 0) ? function : NO_ID;
    }
    if (valid)
        regfree(&pattern);
    for (stack_id i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        bool inherits = of_frame[stack.frame] == NO_ID && stack.parent != NO_ID;
        parents[i] = inherits ? parents[stack.parent] : of_frame[stack.frame];
    }
    return parents;
}

static void parents_deinit(void *cache)
{
    function_id **parents = cache;
    free(*parents);
}

static const struct cache_class parents_cache = {sizeof(function_id *), parents_deinit};

GROUP(parent_group)
{
    function_id **kept = profile_cache(profile, &parents_cache);
    if (!*kept)
        *kept = find_parents(profile);
    const function_id *parents = *kept;
    const struct bucket *bucket = &profile->buckets[input->bucket];
    function_id parent = parents[profile->stack_count + bucket->frame];
    if (parent == NO_ID && bucket->stack != NO_ID)
        parent = parents[bucket->stack];
    return profile_intern(profile, parent == NO_ID
                                       ? "[other]"
                                       : function_full_name(profile_function(profile, parent)));
}

GROUP(cpu_group)
{
    return profile->samples.cpu ? profile->samples.cpu[input->sample] : NO_CPU;
}

GROUP(socket_group)
{
    const struct features *features = &profile->inputs[input->context->input]->recording->features;
    uint64_t cpu = cpu_group(key, profile, input);
    return cpu < features->cpus.count ? (uint16_t)features->cpus.items[cpu].socket : NO_CPU;
}

LABEL(cpu_label)
{
    text_printf(out, "%.3d", group == NO_CPU ? -1 : (int)group);
}

GROUP(time_group)
{
    uint64_t time = profile->samples.time[input->sample];
    return time - time % (profile->options.time_quantum ?: DEFAULT_TIME_QUANTUM);
}

LABEL(time_label)
{
    bool nanoseconds = profile->options.shows_nanoseconds || profile->options.time_quantum % 1000;
    text_append_decimal(out, group / 1000000000, 0, ' ');
    text_append_char(out, '.');
    text_append_decimal(out, group % 1000000000 / (nanoseconds ? 1 : 1000), nanoseconds ? 9 : 6,
                        '0');
}

GROUP(cgroup_group)
{
    const struct full_sample *record = input->record;
    if (!record || !record->sample->cgroup)
        return profile_intern(profile, "N/A");
    return profile_intern(profile, machine_cgroup(record->input->machine, record->sample->cgroup)
                                       ?: "unknown");
}

GROUP(weight_group)
{
    return input->record ? input->record->sample->weight : 0;
}

enum { COMM, DSO, SYMBOL, SRCLINE, ADDRESS };
enum { FROM_RECORD = NEEDS_SAMPLES | NEEDS_RECORD };

/* An abbreviation means the first key that it fits. */
const struct sort_key basic_keys[] = {
    [COMM] = {"comm", NULL, "Command", "the thread's name", KEY_CONTEXT, .group = comm_group,
              .label = label_string},
    [DSO] = {"dso", "object", "Shared Object", "the binary or library", KEY_FRAME,
             .group = dso_group, .label = label_string},
    [SYMBOL] = {"symbol", "sym", "Symbol", "the function", KEY_FRAME, .group = symbol_group,
                .label = symbol_label, .order = symbol_order},
    [SRCLINE] = {"srcline", NULL, "Source:Line", "the source file and line", KEY_FRAME,
                 NEEDS_ADDRESSES, .group = srcline_group, .label = label_string,
                 .settles_function = true},
    [ADDRESS] = {"addr", NULL, "Address", "the offset in the object", KEY_FRAME, NEEDS_ADDRESSES,
                 .group = address_group, .label = address_label, .order = rising,
                 .settles_function = true},
    {"pid", "tid", "    Pid:Command", "the thread", KEY_CONTEXT, .group = thread_group,
     .label = thread_label, .order = rising},
    {"tgid", NULL, "   Tgid:Command", "the process", KEY_CONTEXT, .group = process_group,
     .label = thread_label, .order = rising},
    {"dso_size", NULL, "DSO size", "the size of the object's code", KEY_FRAME, NEEDS_ADDRESSES,
     .is_numeric = true, .group = dso_size_group, .label = size_label},
    {"symbol_size", NULL, "Symbol size", "the size of the function", KEY_FRAME, NEEDS_ADDRESSES,
     .is_numeric = true, .group = symbol_size_group, .label = size_label},
    {"symoff", NULL, "Symbol Offset", "the function and the offset in it", KEY_FRAME,
     NEEDS_ADDRESSES, .group = symoff_group, .label = symoff_label, .order = symoff_order,
     .settles_function = true, .is_function_and_offset = true},
    {"symbol_iaddr", NULL, "Code Symbol", "the instruction, named by its function", KEY_FRAME,
     NEEDS_ADDRESSES, .group = symoff_group, .label = code_symbol_label, .order = symoff_order,
     .is_function_and_offset = true, .settles_function = true},
    {"srcfile", NULL, "Source File", "the source file", KEY_FRAME, NEEDS_ADDRESSES,
     .group = srcfile_group, .label = label_string},
    {"parent", NULL, "Parent symbol", "the nearest caller that matches --parent", KEY_SAMPLE,
     NEEDS_SAMPLES | NEEDS_STACKS, .group = parent_group, .label = label_string},
    {"cpu", NULL, "CPU", "the CPU (record with --sample-cpu)", KEY_SAMPLE, NEEDS_SAMPLES, true,
     .group = cpu_group, .label = cpu_label},
    {"socket", NULL, "Socket", "the CPU's socket", KEY_SAMPLE, NEEDS_SAMPLES, true,
     .group = socket_group, .label = cpu_label},
    {"time", NULL, "Time", "slices of time, as long as --time-quantum", KEY_SAMPLE, NEEDS_SAMPLES,
     .group = time_group, .label = time_label, .order = rising, .is_never_cut = true},
    {"cgroup", NULL, "Cgroup", "the cgroup (record with --all-cgroups)", KEY_SAMPLE, FROM_RECORD,
     .group = cgroup_group, .label = label_string},
    {"weight", NULL, "Weight", "the samples' weight, summed", KEY_SAMPLE, FROM_RECORD,
     .group = weight_group, .label = label_number, .order = falling, .is_summed = true},
    {"local_weight", NULL, "Local Weight", "one sample's weight, such as its latency", KEY_SAMPLE,
     FROM_RECORD, .group = weight_group, .label = label_number, .order = falling},
    {"file", "input", "File", "the recording, where -i is given more than once", KEY_CONTEXT,
     .group = file_group, .label = file_label, .order = rising},
    {0},
};

const struct sort_key *const comm_key = &basic_keys[COMM];
const struct sort_key *const dso_key = &basic_keys[DSO];
const struct sort_key *const symbol_key = &basic_keys[SYMBOL];
const struct sort_key *const srcline_key = &basic_keys[SRCLINE];
const struct sort_key *const address_key = &basic_keys[ADDRESS];
