/* One pass over the samples finds each one's line. Only the lines that will be shown are then
 * taken apart, so the cost of the details does not grow with the memory that was touched. */
#include "model/memory/contention.h"
#include "base/current_job.h"
#include "model/memory/sampled_accesses.h"
#include "model/profile/cache.h"
#include "symbols/dwarf/globals.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/object_data.h"

#include "base/grouping.h"
#include "model/keys/basic_keys.h"
#include "model/memory/data_address.h"
#include "model/memory/numa.h"
#include "model/stacks/sample_stack.h"

const struct contention_ranking contention_rankings[RANKS] = {
    [RANK_ALL_HITM] = {"tot", "Total HITMs", LOADS_HITM},
    [RANK_LOCAL_HITM] = {"lcl", "Local HITMs", ACCESS(LOAD_LOCAL_HITM)},
    [RANK_REMOTE_HITM] = {"rmt", "Remote HITMs", ACCESS(LOAD_REMOTE_HITM)},
    [RANK_PEER] = {"peer", "Peer Snoop", LOADS_PEER},
};

const char *const site_field_names[] = {"pid", "tid", "iaddr", "dso", NULL};

enum { SMALLEST_SHARE_INVERSE = 1000 };

struct access {
    sample_index sample;
    access_set classes;
    uint32_t weight;
    uint16_t offset, cpu;
    uint64_t physical_line;
};

struct survey {
    struct contention *contention;
    const struct selection *selection;
    struct sample_reader *reader;
    struct numa_map numa;
    VEC(struct access) accesses;
    VEC(uint32_t) line_of_access;
    struct intern_table lines;
};

/* Some of the accesses. */
struct members {
    const uint32_t *indexes;
    size_t count;
};

/* perf also asks for both fields, in vain, whenever it records stack dumps. */
static bool is_memory_event(const struct profile_event *event)
{
    const struct event *recorded = event->recorded;
    return event_has(recorded, SAMPLE_DATA_SRC) && event_has(recorded, SAMPLE_ADDR) &&
           recorded->attr.type != EVENT_TYPE_SOFTWARE &&
           recorded->attr.type != EVENT_TYPE_TRACEPOINT &&
           (event_has(recorded, SAMPLE_WEIGHT) || event_has(recorded, SAMPLE_WEIGHT_STRUCT) ||
            !event_has(recorded, SAMPLE_STACK_USER));
}

bool profile_has_memory_samples(const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count; i++)
        if (is_memory_event(&profile->events[i]) && profile->events[i].total.samples)
            return true;
    return false;
}

static void add_access(struct survey *survey, sample_index index, const struct full_sample *record)
{
    struct contention *contention = survey->contention;
    const struct profile *profile = contention->profile;
    const struct bucket *bucket = sample_bucket(profile, index);
    const struct sample *sample = record->sample;
    struct data_address data = data_address_of(record);
    bool mapped = data.location.object && profile_frame(profile, bucket->frame)->object;
    struct access access = {
        .sample = index,
        .classes = classify_access(sample->data_src, sample->addr, mapped),
        .weight = MIN(sample->weight, UINT32_MAX),
        .offset = sample->addr % contention->line_size,
        .cpu = profile->samples.cpu ? profile->samples.cpu[index] : NO_CPU,
        .physical_line = sample->phys_addr - sample->phys_addr % contention->line_size,
    };
    access_counts_add(&contention->all, access.classes, access.weight);
    if (!sample->addr)
        return;
    struct {
        struct cache_line_key line;
        uint64_t input;
    } key = {cache_line_of(&data, contention->line_size), profile->contexts[bucket->context].input};
    vec_push(&survey->accesses, access);
    vec_push(&survey->line_of_access, intern(&survey->lines, &key, sizeof key));
}

static bool read_accesses(struct survey *survey, struct job *job)
{
    enum { STRIDE = 4096 };
    const struct profile *profile = survey->selection->profile;
    job_begin_stage(job, "Reading memory samples", profile->samples.count);
    for (sample_index index = 0; index < profile->samples.count; index++) {
        const struct context *context = sample_context(profile, index);
        struct full_sample record;
        if (is_memory_event(&profile->events[context->event]) &&
            selection_has_sample(survey->selection, index) &&
            sample_read(survey->reader, index, &record))
            add_access(survey, index, &record);
        if (index % STRIDE == STRIDE - 1) {
            job_advance(job, STRIDE);
            if (job_cancelled(job))
                return false;
        }
    }
    return true;
}

static void count_accesses(const struct survey *survey, struct members members,
                           struct access_counts *counts)
{
    for (size_t i = 0; i < members.count; i++) {
        const struct access *access = &survey->accesses.items[members.indexes[i]];
        access_counts_add(counts, access->classes, access->weight);
    }
}

static int compare_cpus(const void *a, const void *b)
{
    return COMPARE(((const struct cpu_accesses *)a)->cpu, ((const struct cpu_accesses *)b)->cpu);
}

static struct contention_totals add_up(const struct survey *survey, struct members members)
{
    struct contention_totals totals = {0};
    struct intern_table cpus = {0};
    struct intern_table physical_lines = {0};
    access_set ranked = contention_rankings[survey->contention->request.rank].classes;
    count_accesses(survey, members, &totals.counts);
    for (size_t i = 0; i < members.count; i++) {
        const struct access *access = &survey->accesses.items[members.indexes[i]];
        if (access->physical_line &&
            intern_u64(&physical_lines, access->physical_line) == totals.physical_lines) {
            uint32_t node = numa_node_of_memory(&survey->numa, access->physical_line);
            totals.memory_nodes |= node == NO_ID ? 0 : 1ULL << node;
            totals.physical_lines++;
        }
        if (access->cpu == NO_CPU)
            continue;
        uint32_t id = intern_u64(&cpus, access->cpu);
        if (id == totals.cpus.count)
            vec_push(&totals.cpus,
                     (struct cpu_accesses){.cpu = access->cpu,
                                           .node = survey->numa.node_of_cpu[access->cpu]});
        totals.cpus.items[id].ranked += !!(access->classes & ranked);
        totals.cpus.items[id].stores += !!(access->classes & ACCESS(STORE_ANY));
    }
    vec_sort(&totals.cpus, compare_cpus);
    intern_deinit(&cpus);
    intern_deinit(&physical_lines);
    return totals;
}

/* The first sample breaks ties, since ids differ from run to run. */
static int compare_chains(const void *left, const void *right)
{
    const struct site_chain *a = left;
    const struct site_chain *b = right;
    return COMPARE(b->samples, a->samples) ?: COMPARE(a->first_sample, b->first_sample);
}

static void gather_chains(const struct survey *survey, struct members members,
                          struct contention_site *site)
{
    const struct profile *profile = survey->selection->profile;
    struct intern_table steps = {0};
    struct intern_table ends = {0};
    for (size_t i = 0; i < members.count; i++) {
        struct site_chain chain = {.first_sample =
                                       survey->accesses.items[members.indexes[i]].sample};
        if (sample_bucket(profile, chain.first_sample)->stack == NO_ID)
            continue;
        chain.frames = selection_stack(survey->selection, chain.first_sample, &chain.depth);
        uint64_t step = NO_ID;
        for (size_t at = 0; at < chain.depth; at++)
            step =
                intern_u64(&steps, step << 32 | profile_frame(profile, chain.frames[at])->function);
        uint32_t id = intern_u64(&ends, step);
        if (id == site->chains.count)
            vec_push(&site->chains, chain);
        else
            free(chain.frames);
        site->chains.items[id].samples++;
    }
    vec_sort(&site->chains, compare_chains);
    intern_deinit(&steps);
    intern_deinit(&ends);
}

static void find_source(struct profile *profile, struct contention_site *site)
{
    const char *file;
    unsigned line;
    site->has_line = profile_source_line(profile, site->frame, &file, &line);
    struct text source = {0};
    frame_label_line(profile, site->frame, &source);
    site->source = profile_string(profile, profile_intern_text(profile, &source));
}

/* A global variable is known by the address, whatever the instruction. */
static bool place_in_global(const struct data_address *data, struct type_place *place)
{
    struct object *object = data->image ? object_canonical(data->image->object) : NULL;
    if (!object)
        return false;
    uint64_t address =
        object_offset_to_address(object, mapping_offset(data->image, data->location.address) +
                                             object_shift(data->image->object));
    struct global_variable global;
    return global_variable_at(object_debug_data(object), address, &global) &&
           type_place_find(global.type, (int64_t)(address - global.address), 0, true, place);
}

/* GLOBAL is NULL unless the address has a symbol. */
static const char *find_field(struct profile *profile, sample_index sample,
                              const struct data_address *global)
{
    profile_lock(profile);
    const struct sampled_accesses *accesses = sampled_accesses_of(profile, job_of_thread);
    profile_unlock(profile);
    const struct data_access *access = accesses ? sample_access(accesses, profile, sample) : NULL;
    struct type_place place;
    struct text path = {0};
    if (global && place_in_global(global, &place))
        type_place_path(&place, access ? access->size : 0, &path);
    else if (access && access->kind == DATA_TYPED)
        type_place_path(&access->place, access->size, &path);
    const char *field = profile_string(profile, profile_intern_text(profile, &path));
    return *field ? field : NULL;
}

static struct contention_site describe_site(struct survey *survey, struct members members,
                                            struct contended_line *line)
{
    struct profile *profile = survey->selection->profile;
    const struct access *first = &survey->accesses.items[members.indexes[0]];
    struct contention_site site = {.offset = first->offset,
                                   .first_sample = first->sample,
                                   .frame = sample_bucket(profile, first->sample)->frame,
                                   .context = sample_bucket(profile, first->sample)->context,
                                   .totals = add_up(survey, members)};
    gather_chains(survey, members, &site);
    if (!survey->contention->request.no_source)
        find_source(profile, &site);
    struct full_sample record;
    if (!sample_read(survey->reader, first->sample, &record))
        return site;
    struct data_address data = data_address_of(&record);
    struct text name = {0};
    if (data_address_name(&data, &name))
        site.data_name = profile_string(profile, profile_intern(profile, text_string(&name)));
    text_deinit(&name);
    site.field = find_field(profile, first->sample, site.data_name ? &data : NULL);
    survey->contention->has_fields |= site.field != NULL;
    site.code_address = record.sample->ip;
    if (!line->address)
        line->address = record.sample->addr - site.offset;
    if (data.location.object)
        line->object_name = object_short_name(data.location.object);
    return site;
}

static uint32_t site_of(const struct survey *survey, const struct access *access,
                        struct intern_table *sites)
{
    const struct profile *profile = survey->selection->profile;
    const struct bucket *bucket = sample_bucket(profile, access->sample);
    const struct context *context = &profile->contexts[bucket->context];
    function_id function = profile_frame(profile, bucket->frame)->function;
    unsigned fields = survey->contention->request.site_fields;
    uint32_t key[] = {
        access->offset,
        fields & SITE_PID ? context->pid : 0,
        fields & SITE_TID ? context->tid : 0,
        fields & SITE_CODE ? bucket->frame : 0,
        fields & SITE_OBJECT ? profile_function(profile, function)->object_name : 0,
    };
    return intern(sites, key, sizeof key);
}

static int compare_ranks(const struct contention *contention, const struct access_counts *a,
                         const struct access_counts *b)
{
    return COMPARE(contention_ranked(contention, b), contention_ranked(contention, a))
               ?: COMPARE(access_count(b, LOADS_HITM), access_count(a, LOADS_HITM));
}

static int compare_sites(const void *left, const void *right, void *contention)
{
    const struct contention_site *a = left;
    const struct contention_site *b = right;
    return COMPARE(a->offset, b->offset)
               ?: compare_ranks(contention, &a->totals.counts, &b->totals.counts)
                      ?: COMPARE(a->first_sample, b->first_sample);
}

static int compare_lines(const void *left, const void *right, void *contention)
{
    const struct contended_line *a = left;
    const struct contended_line *b = right;
    return compare_ranks(contention, &a->totals.counts, &b->totals.counts)
               ?: COMPARE(a->address, b->address)
                      ?: COMPARE(a->sites.items[0].first_sample, b->sites.items[0].first_sample);
}

static struct contended_line describe_line(struct survey *survey, struct members members)
{
    struct contended_line line = {.object_name = "[unknown]", .totals = add_up(survey, members)};
    struct intern_table sites = {0};
    uint32_t *numbers = NEW(uint32_t, members.count);
    for (size_t i = 0; i < members.count; i++)
        numbers[i] = site_of(survey, &survey->accesses.items[members.indexes[i]], &sites);
    struct grouping by_site = grouping_of(numbers, members.count, sites.count);
    for (size_t i = 0; i < members.count; i++)
        by_site.members[i] = members.indexes[by_site.members[i]];
    for (uint32_t site = 0; site < sites.count; site++) {
        struct members own;
        own.indexes = grouping_members(&by_site, site, &own.count);
        vec_push(&line.sites, describe_site(survey, own, &line));
    }
    qsort_r(line.sites.items, line.sites.count, sizeof *line.sites.items, compare_sites,
            survey->contention);
    vec_each (site, &line.sites)
        if (!line.busiest || compare_ranks(survey->contention, &site->totals.counts,
                                           &line.busiest->totals.counts) < 0)
            line.busiest = site;
    grouping_deinit(&by_site);
    intern_deinit(&sites);
    free(numbers);
    return line;
}

static bool choose_lines(struct survey *survey, struct job *job)
{
    struct contention *contention = survey->contention;
    uint64_t all_ranked = contention_ranked(contention, &contention->all);
    struct grouping by_line =
        grouping_of(survey->line_of_access.items, survey->accesses.count, survey->lines.count);
    for (uint32_t line = 0; line < survey->lines.count && !job_cancelled(job); line++) {
        struct members members;
        struct access_counts counts = {0};
        members.indexes = grouping_members(&by_line, line, &members.count);
        count_accesses(survey, members, &counts);
        uint64_t ranked = contention_ranked(contention, &counts);
        if (access_count(&counts, LOADS_HITM | LOADS_PEER | ACCESS(STORE_ANY))) {
            contention->shared_lines++;
            count_accesses(survey, members, &contention->shared);
        }
        if (ranked &&
            (contention->request.show_all || ranked * SMALLEST_SHARE_INVERSE >= all_ranked))
            vec_push(&contention->lines, describe_line(survey, members));
    }
    grouping_deinit(&by_line);
    if (contention->lines.count)
        qsort_r(contention->lines.items, contention->lines.count, sizeof *contention->lines.items,
                compare_lines, contention);
    return !job_cancelled(job);
}

struct contention *contention_create(const struct selection *selection,
                                     const struct contention_request *request, struct job *job)
{
    const struct profile *profile = selection->profile;
    struct contention *contention = NEW(struct contention, 1);
    contention->profile = profile;
    contention->request = *request;
    contention->request.site_fields = request->site_fields ?: SITE_CODE;
    contention->line_size = cache_line_size(profile->inputs[0]) << request->double_lines;
    struct survey *survey = NEW(struct survey, 1);
    survey->contention = contention;
    survey->selection = selection;
    survey->reader = sample_reader_create(profile);
    numa_map_init(&survey->numa, profile->inputs[0]->recording);
    bool whole = read_accesses(survey, job);
    if (request->rank == RANK_BY_DATA) {
        bool only_peers = !access_count(&contention->all, LOADS_HITM) &&
                          access_count(&contention->all, LOADS_PEER);
        contention->request.rank = only_peers ? RANK_PEER : RANK_ALL_HITM;
    }
    whole = whole && choose_lines(survey, job);
    sample_reader_destroy(survey->reader);
    vec_deinit(&survey->accesses);
    vec_deinit(&survey->line_of_access);
    intern_deinit(&survey->lines);
    free(survey);
    if (whole)
        return contention;
    contention_destroy(contention);
    return NULL;
}

void contention_destroy(struct contention *contention)
{
    if (!contention)
        return;
    vec_each (line, &contention->lines) {
        vec_each (site, &line->sites) {
            vec_each (chain, &site->chains)
                free(chain->frames);
            vec_deinit(&site->chains);
            vec_deinit(&site->totals.cpus);
        }
        vec_deinit(&line->sites);
        vec_deinit(&line->totals.cpus);
    }
    vec_deinit(&contention->lines);
    free(contention);
}

void contention_list_cpus(const struct contention_totals *totals, uint32_t node, struct text *out)
{
    const struct cpu_accesses *cpus = totals->cpus.items;
    const char *separator = "";
    for (size_t first = 0, last = 0; first < totals->cpus.count; first = ++last) {
        if (node != NO_ID && cpus[first].node != node)
            continue;
        while (last + 1 < totals->cpus.count && cpus[last + 1].cpu == cpus[last].cpu + 1 &&
               (node == NO_ID || cpus[last + 1].node == node))
            last++;
        text_printf(out, "%s%u", separator, cpus[first].cpu);
        if (last > first)
            text_printf(out, "-%u", cpus[last].cpu);
        separator = ",";
    }
}

void site_chain_label(const struct profile *profile, const struct site_chain *chain,
                      const char *separator, struct text *out)
{
    for (size_t i = 0; i < chain->depth; i++) {
        text_append(out, i ? separator : "");
        function_label(
            profile_function(profile, profile_frame(profile, chain->frames[i])->function), out);
    }
}
