#include "model/memory/memory_keys.h"

#include "base/memory.h"
#include "model/memory/data_address.h"
#include "model/memory/data_source.h"

#include <inttypes.h>

static uint64_t address_label(struct profile *profile, const struct data_address *data, char letter)
{
    struct text label = {0};
    text_printf(&label, "[%c] ", letter);
    if (!data_address_name(data, &label))
        text_printf(&label, "0x%016" PRIx64, data->location.address);
    return profile_intern_text(profile, &label);
}

static uint64_t data_symbol_group(const struct sort_key *key UNUSED, struct profile *profile,
                                  const struct key_input *input)
{
    if (!input->record)
        return profile_intern(profile, "N/A");
    struct data_address data = data_address_of(input->record);
    return address_label(profile, &data, cpumode_letter(data.cpumode));
}

static uint64_t data_object_group(const struct sort_key *key UNUSED, struct profile *profile,
                                  const struct key_input *input)
{
    const struct object *object =
        input->record ? data_address_of(input->record).location.object : NULL;
    return profile_intern(profile, object ? object_short_name(object) : "[unknown]");
}

/* The label's id below, and above it what keeps two processes' private lines apart. */
static uint64_t cache_line_group(const struct sort_key *key UNUSED, struct profile *profile,
                                 const struct key_input *input)
{
    if (!input->record)
        return profile_intern(profile, "N/A");
    struct data_address data = data_address_of(input->record);
    uint32_t size = cache_line_size(input->record->input);
    struct cache_line_key line = cache_line_of(&data, size);
    data.location.address -= data.location.address % size;
    char letter = data.location.object ? cpumode_letter(data.cpumode) : 'X';
    return line.inode << 32 | address_label(profile, &data, letter);
}

static void cache_line_label(const struct sort_key *key, const struct profile *profile,
                             uint64_t group, struct text *out)
{
    label_string(key, profile, (uint32_t)group, out);
}

struct source_part {
    void (*describe)(uint64_t data_source, struct text *out);
};

static uint64_t source_group(const struct sort_key *key, struct profile *profile,
                             const struct key_input *input)
{
    const struct sample *sample = input->record ? input->record->sample : NULL;
    bool recorded = sample && event_has(sample->event, SAMPLE_DATA_SRC);
    struct text label = {0};
    ((const struct source_part *)key->data)
        ->describe(recorded ? sample->data_src : DATA_SOURCE_NONE, &label);
    return profile_intern_text(profile, &label);
}

static uint64_t instruction_latency(const struct sort_key *key UNUSED,
                                    struct profile *profile UNUSED, const struct key_input *input)
{
    return input->record ? input->record->sample->weight2 : 0;
}

static uint64_t retire_latency(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                               const struct key_input *input)
{
    return input->record ? input->record->sample->weight3 : 0;
}

static uint64_t physical_group(const struct sort_key *key UNUSED, struct profile *profile,
                               const struct key_input *input)
{
    if (!input->record)
        return profile_intern(profile, "N/A");
    const struct sample *sample = input->record->sample;
    struct text label = {0};
    text_printf(&label, "[%c] %#.16" PRIx64, cpumode_letter(sample->cpumode), sample->phys_addr);
    return profile_intern_text(profile, &label);
}

static uint64_t data_page_group(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                                const struct key_input *input)
{
    return input->record ? input->record->sample->data_page_size : 0;
}

static uint64_t code_page_group(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                                const struct key_input *input)
{
    return input->record ? input->record->sample->code_page_size : 0;
}

static void page_size_label(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,
                            uint64_t group, struct text *out)
{
    page_size_format(group, out);
}

#define OF_RECORD .level = KEY_SAMPLE, .needs = NEEDS_RECORD
#define SOURCE_PART(describe)                                                                      \
    OF_RECORD, .group = source_group, .label = label_string, .data = &(const struct source_part)   \
    {                                                                                              \
        describe                                                                                   \
    }

const struct sort_key memory_keys[] = {
    {"symbol_daddr", NULL, "Data Symbol", "the variable or address that was accessed", OF_RECORD,
     .group = data_symbol_group, .label = label_string},
    {"dso_daddr", NULL, "Data Object", "the object that holds the data", OF_RECORD,
     .group = data_object_group, .label = label_string},
    {"dcacheline", NULL, "Data Cacheline", "the cache line that was accessed", OF_RECORD,
     .group = cache_line_group, .label = cache_line_label},
    {"mem", NULL, "Memory access", "the level of memory that served the access",
     SOURCE_PART(data_source_level)},
    {"snoop", NULL, "Snoop", "what other caches answered", SOURCE_PART(data_source_snoop)},
    {"tlb", NULL, "TLB access", "where the translation was found", SOURCE_PART(data_source_tlb)},
    {"locked", NULL, "Locked", "whether the access was atomic", SOURCE_PART(data_source_locked)},
    {"blocked", NULL, "Blocked", "whether a load waited for an earlier store",
     SOURCE_PART(data_source_blocked)},
    {"local_ins_lat", NULL, "Local INSTR Latency", "the instruction's latency in cycles", OF_RECORD,
     .is_numeric = true, .group = instruction_latency, .label = label_number},
    {"local_p_stage_cyc", "local_retire_lat", "Local Retire Latency",
     "the cycles until the instruction retired", OF_RECORD, .is_numeric = true,
     .group = retire_latency, .label = label_number},
    {"ins_lat", NULL, "INSTR Latency", "the instructions' latency, summed", OF_RECORD,
     .is_numeric = true, .group = instruction_latency, .label = label_number, .is_summed = true},
    {"p_stage_cyc", "retire_lat", "Retire Latency", "the cycles until retirement, summed",
     OF_RECORD, .is_numeric = true, .group = retire_latency, .label = label_number,
     .is_summed = true},
    {"phys_daddr", NULL, "Data Physical Address", "the physical address (record with --phys-data)",
     OF_RECORD, .group = physical_group, .label = label_string},
    {"data_page_size", NULL, "Data Page Size", "the data's page (record with --data-page-size)",
     OF_RECORD, .group = data_page_group, .label = page_size_label},
    {"code_page_size", NULL, "Code Page Size", "the code's page (record with --code-page-size)",
     OF_RECORD, .group = code_page_group, .label = page_size_label},
    {0},
};
