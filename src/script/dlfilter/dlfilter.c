#include "script/dlfilter/dlfilter.h"

#include "model/machine/place.h"
#include "model/memory/data_source.h"
#include "script/perf_dlfilter.h"

#include <dlfcn.h>

#if UINTPTR_MAX == UINT64_MAX
_Static_assert(offsetof(struct perf_dlfilter_sample, cpu) == 96 &&
                   offsetof(struct perf_dlfilter_sample, raw_data) == 152 &&
                   offsetof(struct perf_dlfilter_sample, event) == 192 &&
                   sizeof(struct perf_dlfilter_sample) == 208,
               "perf's layout of a sample");
_Static_assert(offsetof(struct perf_dlfilter_al, buildid) == 56 &&
                   offsetof(struct perf_dlfilter_al, priv) == 80,
               "perf's layout of a location");
#endif
_Static_assert(sizeof(struct perf_dlfilter_fns) == 128 * sizeof(void *), "perf's table of helpers");

struct dlfilter {
    const char *name;
    void *library, *data;
    __typeof__(filter_event) *early, *late;
    __typeof__(stop) *stop;
    VEC(char *) arguments; /* ended by NULL */

    /* During a call of a filter: */
    const struct full_sample *full;
    bool filtered;
    struct perf_dlfilter_al ip, addr;
    char comm[COMM_BUFFER_SIZE];
    uint8_t instruction[SAMPLE_MAX_INSN];
};

static struct perf_dlfilter_al location_of(const struct place *place)
{
    struct perf_dlfilter_al location = {
        .size = sizeof location,
        .addr = place->at.offset,
        .is_kernel_ip = place->cpumode == CPUMODE_KERNEL,
    };
    struct object *object = place->at.object;
    if (object) {
        const struct build_id *id = &object_status(object)->build_id;
        location.dso = place_object_name(place);
        location.is_64_bit = object_format(object).is_64_bit;
        location.buildid = (uint8_t *)id->bytes;
        location.buildid_size = id->size;
    }
    if (place->symbol) {
        location.sym = place_symbol_name(place);
        location.sym_start = place->symbol->start;
        location.sym_end = place->symbol->start + place->symbol->size;
        location.symoff = place->at.offset - place->symbol->start;
        location.sym_binding = place->symbol->binding;
    }
    return location;
}

static const struct perf_dlfilter_al *resolve_ip(void *context)
{
    struct dlfilter *plugin = context;
    if (!plugin->full)
        return NULL;
    struct place place = place_of_ip(plugin->full);
    plugin->ip = location_of(&place);
    plugin->ip.comm = sample_comm(plugin->full, plugin->comm);
    plugin->ip.filtered = plugin->filtered;
    return &plugin->ip;
}

static const struct perf_dlfilter_al *resolve_addr(void *context)
{
    struct dlfilter *plugin = context;
    if (!plugin->full || !event_names_addr(plugin->full->sample->event))
        return NULL;
    struct place place = place_anywhere(plugin->full, plugin->full->sample->addr);
    plugin->addr = location_of(&place);
    return &plugin->addr;
}

static char **arguments(void *context, int *count)
{
    struct dlfilter *plugin = context;
    if (count)
        *count = (int)plugin->arguments.count - 1;
    return plugin->arguments.items;
}

static int32_t resolve_address(void *context, uint64_t address, struct perf_dlfilter_al *out)
{
    struct dlfilter *plugin = context;
    if (!plugin->full || !out)
        return -1;
    struct place place = place_anywhere(plugin->full, address);
    struct perf_dlfilter_al location = location_of(&place);
    location.size = out->size;
    memcpy(out, &location, MIN(out->size, sizeof location));
    return 0;
}

static const uint8_t *instruction(void *context, uint32_t *length)
{
    struct dlfilter *plugin = context;
    if (!length)
        return NULL;
    *length = plugin->full ? sample_instruction(plugin->full, plugin->instruction) : 0;
    return *length ? plugin->instruction : NULL;
}

static const char *source_line(void *context, uint32_t *number)
{
    struct dlfilter *plugin = context;
    if (!plugin->full || !number)
        return NULL;
    struct place place = place_of_ip(plugin->full);
    struct source_line line = place_line(&place);
    *number = line.line;
    return line.file;
}

static struct perf_event_attr *attributes(void *context)
{
    struct dlfilter *plugin = context;
    return plugin->full ? (void *)plugin->full->sample->event->native_attr : NULL;
}

static int32_t object_code(void *context, uint64_t address, void *buffer, uint32_t size)
{
    struct dlfilter *plugin = context;
    if (!plugin->full)
        return -1;
    struct location at = place_anywhere(plugin->full, address).at;
    if (!at.object)
        return -1;
    size_t mapped = MIN(MIN(size, INT32_MAX), at.mapping->end - address);
    size_t read = object_read_code(at.object, at.offset, buffer, mapped);
    return read || !size ? (int32_t)read : -1;
}

/* A location holds nothing that would have to be released. */
static void clean_location(void *context, struct perf_dlfilter_al *location)
{
    (void)context;
    (void)location;
}

static void unload(struct dlfilter *plugin)
{
    if (plugin->library)
        dlclose(plugin->library);
    vec_each (argument, &plugin->arguments)
        free(*argument);
    vec_deinit(&plugin->arguments);
    free(plugin);
}

static bool succeeded(const struct dlfilter *plugin, const char *function, int result,
                      struct error *error)
{
    return result >= 0 || error_set(error, "the plugin %s gave up: its %s returned %d",
                                    plugin->name, function, result);
}

static bool load(struct dlfilter *plugin, struct error *error)
{
    char *path = dlfilter_find(plugin->name);
    plugin->library = dlopen(path, RTLD_NOW);
    free(path);
    if (!plugin->library)
        return error_set(error, "cannot load the plugin %s: %s", plugin->name, dlerror());
    __typeof__(start) *begin = dlsym(plugin->library, "start");
    plugin->early = dlsym(plugin->library, "filter_event_early");
    plugin->late = dlsym(plugin->library, "filter_event");
    plugin->stop = dlsym(plugin->library, "stop");
    if (!begin && !plugin->early && !plugin->late && !plugin->stop)
        return error_set(error, "%s is not a dlfilter plugin: it defines no filter_event",
                         plugin->name);
    struct perf_dlfilter_fns *helpers = dlsym(plugin->library, "perf_dlfilter_fns");
    if (helpers)
        *helpers =
            (struct perf_dlfilter_fns){resolve_ip,      resolve_addr, arguments,
                                       resolve_address, instruction,  source_line,
                                       attributes,      object_code,  .al_cleanup = clean_location};
    return !begin || succeeded(plugin, "start", begin(&plugin->data, plugin), error);
}

struct dlfilter *dlfilter_start(const struct dlfilter_request *request, struct error *error)
{
    struct dlfilter *plugin = NEW(struct dlfilter, 1);
    plugin->name = request->name;
    for (size_t i = 0; i < request->argument_count; i++)
        vec_push(&plugin->arguments, xstrdup(request->arguments[i]));
    vec_push(&plugin->arguments, NULL);
    atexit(cleanup_run); /* the plugin may call exit */
    if (load(plugin, error))
        return plugin;
    unload(plugin);
    return NULL;
}

static struct perf_dlfilter_sample plugin_sample(const struct sample *sample)
{
    return (struct perf_dlfilter_sample){
        .size = sizeof(struct perf_dlfilter_sample),
        .ins_lat = sample->weight2,
        .p_stage_cyc = sample->weight3,
        .ip = sample->ip,
        .pid = sample->pid,
        .tid = sample->tid,
        .time = sample->time,
        .addr = sample->addr,
        .id = sample->id,
        .stream_id = sample->stream_id,
        .period = sample->period,
        .weight = sample->weight,
        .transaction = sample->transaction,
        .insn_cnt = sample->insn_count,
        .cyc_cnt = sample->cycle_count,
        .cpu = sample->cpu,
        .flags = sample->flags,
        .data_src = sample_data_source(sample),
        .phys_addr = sample->phys_addr,
        .data_page_size = sample->data_page_size,
        .code_page_size = sample->code_page_size,
        .cgroup = sample->cgroup,
        .cpumode = sample->cpumode,
        .addr_correlates_sym = event_names_addr(sample->event),
        .misc = sample->misc,
        .raw_size = sample->raw_size,
        .raw_data = sample->raw,
        .brstack_nr = sample->branch_count,
        .brstack = (const void *)sample->branches,
        .raw_callchain_nr = sample->callchain_count,
        .raw_callchain = sample->callchain,
        .event = sample->event->name,
        .vcpu = -1,
    };
}

bool dlfilter_judge(struct dlfilter *plugin, const struct full_sample *full, bool *kept,
                    struct error *error)
{
    struct perf_dlfilter_sample sample = plugin_sample(full->sample);
    plugin->full = full;
    plugin->filtered = !*kept;
    int early = plugin->early ? plugin->early(plugin->data, &sample, plugin) : 0;
    int late = plugin->late && !early && *kept ? plugin->late(plugin->data, &sample, plugin) : 0;
    plugin->full = NULL;
    *kept = *kept && !early && !late;
    return succeeded(plugin, "filter_event_early", early, error) &&
           succeeded(plugin, "filter_event", late, error);
}

bool dlfilter_stop(struct dlfilter *plugin, struct error *error)
{
    int result = plugin->stop ? plugin->stop(plugin->data, plugin) : 0;
    bool fine = error && succeeded(plugin, "stop", result, error);
    unload(plugin);
    return fine;
}
