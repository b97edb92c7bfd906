#include "script/tracepoints/tracepoints.h"

#include "config.h"
#include "script/tracepoints/trace_field.h"
#include "script/tracepoints/trace_guard.h"
#include "script/tracepoints/trace_trial.h"

#ifdef HAVE_LIBTRACEEVENT
#include <event-parse.h>
#endif

struct tracepoints {
    struct intern_table ids;
    struct tracepoint *list; /* by the ids' numbers; without a format where none was found */
    struct error trouble;

    struct tep_handle *handle;
    uint8_t *raw;                       /* RAW_REACH bytes, all zero between samples */
    const struct full_sample *printing; /* for naming kernel addresses */
};

#ifdef HAVE_LIBTRACEEVENT

/* The library parses through global variables, and prints through caches. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static struct trace_field field_from(const struct tep_format_field *field)
{
    return (struct trace_field){
        .name = field->name,
        .offset = field->offset,
        .size = field->size,
        .is_signed = field->flags & TEP_FIELD_IS_SIGNED,
        .is_array = field->flags & TEP_FIELD_IS_ARRAY,
        .is_string = field->flags & TEP_FIELD_IS_STRING,
        .is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
        .is_relative = field->flags & TEP_FIELD_IS_RELATIVE,
    };
}

/* The field that an expression such as `REC->state & 7` is about, or NULL. */
static const char *field_within(const struct tep_print_arg *arg)
{
    while (arg && (arg->type == TEP_PRINT_TYPE || arg->type == TEP_PRINT_OP))
        arg = arg->type == TEP_PRINT_TYPE ? arg->typecast.item : arg->op.left;
    return arg && arg->type == TEP_PRINT_FIELD ? arg->field.name : NULL;
}

static void add_constants(struct tracepoint *tracepoint, const char *field, const char *delimiter,
                          const struct tep_print_flag_sym *entry)
{
    for (; field && entry; entry = entry->next)
        if (entry->str && entry->value)
            vec_push(&tracepoint->constants,
                     (struct trace_constant){field, entry->str, delimiter,
                                             strtoull(entry->value, NULL, 0)});
}

static void collect_constants(struct tracepoint *tracepoint, const struct tep_print_arg *arg,
                              int depth)
{
    if (!arg || depth > MAX_EXPRESSION_DEPTH)
        return;
    if (arg->type == TEP_PRINT_OP) {
        size_t before = tracepoint->constants.count;
        collect_constants(tracepoint, arg->op.left, depth + 1);
        /* In `REC->state ? __print_flags(...) : "R"`, the string names the absence of flags. */
        if (tracepoint->constants.count > before && arg->op.right &&
            arg->op.right->type == TEP_PRINT_ATOM && vec_last(&tracepoint->constants)->delimiter) {
            struct trace_constant none = *vec_last(&tracepoint->constants);
            none.name = arg->op.right->atom.atom ?: "";
            none.value = 0;
            vec_push(&tracepoint->constants, none);
        }
        collect_constants(tracepoint, arg->op.right, depth + 1);
    } else if (arg->type == TEP_PRINT_FLAGS) {
        add_constants(tracepoint, field_within(arg->flags.field), arg->flags.delim ?: "",
                      arg->flags.flags);
    } else if (arg->type == TEP_PRINT_SYMBOL) {
        add_constants(tracepoint, field_within(arg->symbol.field), NULL, arg->symbol.symbols);
    }
}

static void adopt_format(struct tracepoint *tracepoint, struct tep_event *format)
{
    *tracepoint = (struct tracepoint){format->system, format->name, .format = format};
    for (struct tep_format_field *field = format->format.common_fields; field; field = field->next)
        vec_push(&tracepoint->common_fields, field_from(field));
    for (struct tep_format_field *field = format->format.fields; field; field = field->next)
        vec_push(&tracepoint->fields, field_from(field));
    if (!(format->flags & TEP_EVENT_FL_FAILED))
        for (struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
            collect_constants(tracepoint, arg, 0);
}

static char *name_kernel_address(void *context, unsigned long long *address, char **module)
{
    const struct full_sample *full = ((struct tracepoints *)context)->printing;
    struct location at =
        thread_locate(&full->thread, CPUMODE_KERNEL, *address, false, full->sample->time);
    const struct symbol *symbol = at.object ? object_symbol_at(at.object, at.offset) : NULL;
    if (!symbol)
        return NULL;
    *address -= at.offset - symbol->start;
    *module = NULL;
    return (char *)symbol->raw_name;
}

static void keep_used_formats(const struct tracepoints *tracepoints, struct tracing_data *data)
{
    size_t kept = 0;
    vec_each (file, &data->formats)
        if (intern_find_u64(&tracepoints->ids, file->id) != NO_ID)
            data->formats.items[kept++] = *file;
    data->formats.count = kept;
    intern_deinit(&data->ids);
}

/* The lines are `0xADDRESS : "TEXT"`. The library's own reader trusts every quote to be there. */
static void register_strings(struct tep_handle *handle, const struct tracing_data *data)
{
    char *copy = xstrndup(data->strings ?: "", data->strings_size);
    char *rest = copy;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *end;
        unsigned long long address = strtoull(line, &end, 16);
        if (strncmp(end, " : \"", 4) != 0)
            continue;
        const char *text = end + 4;
        size_t length = strlen(text);
        if (length < 2 || length > trace_text_limit(0) || text[--length] != '"')
            continue;
        /* It strips a final \n, and looks for that even before the start of a short string. */
        char *quoted = xasprintf("\"%.*s%s\"", (int)length, text, length < 2 ? "\\n" : "");
        tep_register_print_string(handle, quoted, address);
        free(quoted);
    }
    free(copy);
}

/* No plugin of the library's is loaded: the text is the kernel's own. */
static void load_formats(struct tracepoints *tracepoints, const struct recording *recording)
{
    struct tracing_data data;
    tracing_data_init(&data, recording, &tracepoints->trouble);
    keep_used_formats(tracepoints, &data);
    pthread_mutex_lock(&library_lock);
    formats_keep_sound(&data);
    struct tep_handle *handle = tracepoints->handle = formats_handle(&data);
    tep_set_function_resolver(handle, name_kernel_address, tracepoints);
    register_strings(handle, &data);
    vec_each (file, &data.formats) {
        struct tep_event *format = format_parse(handle, file);
        if (format)
            adopt_format(&tracepoints->list[intern_find_u64(&tracepoints->ids, file->id)], format);
    }
    pthread_mutex_unlock(&library_lock);
    tracepoints->raw = xcalloc(RAW_REACH, 1);
    tracing_data_deinit(&data);
}

static void unload_formats(struct tracepoints *tracepoints)
{
    tep_free(tracepoints->handle);
}

static bool print_by_format(struct tracepoints *tracepoints, const struct tracepoint *tracepoint,
                            const struct full_sample *full, struct text *out)
{
    const struct sample *sample = full->sample;
    struct tep_record record = {.data = tracepoints->raw,
                                .size = MIN(sample->raw_size, RECORD_MAX_SIZE),
                                .cpu = sample->cpu};
    pthread_mutex_lock(&library_lock);
    memcpy(record.data, sample->raw, record.size);
    tracepoints->printing = full;
    bool printed = format_print(tracepoint->format, &record, out);
    memset(record.data, 0, record.size);
    pthread_mutex_unlock(&library_lock);
    return printed;
}

#else

static void load_formats(struct tracepoints *tracepoints, const struct recording *recording)
{
    (void)recording;
    error_format(&tracepoints->trouble, "this perfdrill was built without libtraceevent");
}

#define unload_formats(tracepoints) ((void)0)
#define print_by_format(tracepoints, tracepoint, full, out) false

#endif

struct tracepoints *tracepoints_create(const struct recording *recording)
{
    struct tracepoints *tracepoints = NEW(struct tracepoints, 1);
    vec_each (event, &recording->events)
        if ((*event)->attr.type == EVENT_TYPE_TRACEPOINT && event_has(*event, SAMPLE_RAW))
            intern_u64(&tracepoints->ids, (*event)->attr.config);
    if (!tracepoints->ids.count)
        return tracepoints;
    tracepoints->list = NEW(struct tracepoint, tracepoints->ids.count);
    load_formats(tracepoints, recording);
    vec_each (event, &recording->events)
        if ((*event)->attr.type == EVENT_TYPE_TRACEPOINT && event_has(*event, SAMPLE_RAW) &&
            !tracepoints_find(tracepoints, *event) && !tracepoints_trouble(tracepoints))
            error_format(&tracepoints->trouble, "the format of %s is missing or malformed",
                         (*event)->name);
    return tracepoints;
}

void tracepoints_destroy(struct tracepoints *tracepoints)
{
    if (!tracepoints)
        return;
    for (uint32_t i = 0; i < tracepoints->ids.count; i++) {
        vec_deinit(&tracepoints->list[i].common_fields);
        vec_deinit(&tracepoints->list[i].fields);
        vec_deinit(&tracepoints->list[i].constants);
    }
    unload_formats(tracepoints);
    intern_deinit(&tracepoints->ids);
    free(tracepoints->list);
    free(tracepoints->raw);
    free(tracepoints);
}

const char *tracepoints_trouble(const struct tracepoints *tracepoints)
{
    return tracepoints->trouble.message[0] ? tracepoints->trouble.message : NULL;
}

const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints,
                                          const struct event *event)
{
    if (event->attr.type != EVENT_TYPE_TRACEPOINT)
        return NULL;
    uint32_t number = intern_find_u64(&tracepoints->ids, event->attr.config);
    return number != NO_ID && tracepoints->list[number].format ? &tracepoints->list[number] : NULL;
}

void tracepoints_print(struct tracepoints *tracepoints, const struct full_sample *full,
                       struct text *out)
{
    const struct tracepoint *tracepoint = tracepoints_find(tracepoints, full->sample->event);
    if (tracepoint && full->sample->raw && !print_by_format(tracepoints, tracepoint, full, out))
        tracepoint_print_fields(tracepoint, full, out);
}

void tracepoints_print_field(struct tracepoints *tracepoints, const struct trace_field *field,
                             const struct full_sample *full, struct text *out)
{
    struct text whole = {0};
    text_append_char(&whole, ' ');
    if (!field->is_array)
        tracepoints_print(tracepoints, full, &whole);
    char *label = xasprintf(" %s=", field->name);
    const char *found = strstr(text_string(&whole), label);
    if (found)
        text_append_bytes(out, found + strlen(label), strcspn(found + strlen(label), " "));
    else
        trace_field_print(field, full, out);
    free(label);
    text_deinit(&whole);
}
