#include "model/memory/data_source.h"

#include "base/memory.h"

/* The level and TLB masks begin with the same three bits; the other masks share the first. */
enum { NOT_AVAILABLE = 1, HIT = 2, MISS = 4 };
enum { LEVEL_NUMBER_NOT_AVAILABLE = 15, LOCKED = 2, BLOCKED_BY_DATA = 2, BLOCKED_BY_ADDRESS = 4 };

static unsigned bits(uint64_t value, unsigned first, unsigned count)
{
    return (value >> first) & ((1U << count) - 1);
}

uint64_t sample_data_source(const struct sample *sample)
{
    return event_has(sample->event, SAMPLE_DATA_SRC) ? sample->data_src : DATA_SOURCE_NONE;
}

struct data_source data_source_decode(uint64_t value)
{
    return (struct data_source){
        .operation = bits(value, 0, 5),
        .level = bits(value, 5, 14),
        .snoop = bits(value, 19, 5),
        .lock = bits(value, 24, 2),
        .tlb = bits(value, 26, 7),
        .level_number = bits(value, 33, 4),
        .remote = bits(value, 37, 1),
        .snoop_extended = bits(value, 38, 2),
        .blocked = bits(value, 40, 3),
        .hops = bits(value, 43, 3),
    };
}

/* NAMES has an entry for every bit that MASK can hold. */
static void append_alternatives(struct text *out, unsigned mask, const char *const *names)
{
    if (!mask)
        text_append(out, "N/A");
    for (; mask; mask &= mask - 1) {
        text_append(out, names[__builtin_ctz(mask)]);
        if (mask & (mask - 1))
            text_append(out, " or ");
    }
}

void data_source_operation(uint64_t value, struct text *out)
{
    static const char *const names[] = {"N/A", "LOAD", "STORE", "PFETCH", "EXEC"};
    unsigned mask = data_source_decode(value).operation;
    text_append(out, mask ? names[__builtin_ctz(mask)] : "No");
}

static void append_numbered_level(const struct data_source *source, struct text *out)
{
    static const char *const levels[LEVEL_NUMBER_NOT_AVAILABLE] = {
        "",    "L1",       "L2",  "L3",  "L4",        "L2 MHB",  "Memory-side Cache",
        "L0",  "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
        "PMEM"};
    static const char *const hops[] = {"", "core, same node ", "node, same socket ",
                                       "socket, same board ", "board "};
    if (source->remote)
        text_append(out, "Remote ");
    if (source->hops < ARRAY_SIZE(hops))
        text_append(out, hops[source->hops]);
    text_append(out, levels[source->level_number]);
}

void data_source_level(uint64_t value, struct text *out)
{
    static const char *const names[] = {[3] = "L1",
                                        "LFB/MAB",
                                        "L2",
                                        "L3",
                                        "Local RAM",
                                        "Remote RAM (1 hop)",
                                        "Remote RAM (2 hops)",
                                        "Remote Cache (1 hop)",
                                        "Remote Cache (2 hops)",
                                        "I/O",
                                        "Uncached"};
    struct data_source source = data_source_decode(value);
    unsigned places = source.level & ~(unsigned)(NOT_AVAILABLE | HIT | MISS);
    bool numbered = source.level_number && source.level_number != LEVEL_NUMBER_NOT_AVAILABLE;
    if (numbered)
        append_numbered_level(&source, out);
    else
        append_alternatives(out, places, names);
    if (numbered || places)
        text_append(out, source.level & HIT ? " hit" : source.level & MISS ? " miss" : " ");
}

void data_source_snoop(uint64_t value, struct text *out)
{
    static const char *const names[] = {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"};
    struct data_source source = data_source_decode(value);
    append_alternatives(out, source.snoop | source.snoop_extended << 5, names);
}

void data_source_tlb(uint64_t value, struct text *out)
{
    static const char *const names[] = {"N/A", [3] = "L1", "L2", "Walker", "Fault"};
    unsigned mask = data_source_decode(value).tlb;
    append_alternatives(out, mask & ~(unsigned)(HIT | MISS), names);
    if (mask & HIT)
        text_append(out, " hit");
    if (mask & MISS)
        text_append(out, " miss");
}

void data_source_locked(uint64_t value, struct text *out)
{
    unsigned mask = data_source_decode(value).lock;
    text_append(out, mask & NOT_AVAILABLE ? "N/A" : mask & LOCKED ? "Yes" : "No");
}

void data_source_blocked(uint64_t value, struct text *out)
{
    unsigned mask = data_source_decode(value).blocked;
    if (!mask || (mask & NOT_AVAILABLE)) {
        text_append(out, " N/A");
        return;
    }
    if (mask & BLOCKED_BY_DATA)
        text_append(out, " Data");
    if (mask & BLOCKED_BY_ADDRESS)
        text_append(out, " Addr");
}

void data_source_describe(uint64_t value, struct text *out)
{
    static const struct {
        const char *label;
        void (*append)(uint64_t value, struct text *out);
    } parts[] = {
        {"|OP ", data_source_operation}, {"|LVL ", data_source_level},
        {"|SNP ", data_source_snoop},    {"|TLB ", data_source_tlb},
        {"|LCK ", data_source_locked},   {"|BLK ", data_source_blocked},
    };
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
        text_append(out, parts[i].label);
        parts[i].append(value, out);
    }
}
