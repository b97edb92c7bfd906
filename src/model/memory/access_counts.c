#include "model/memory/access_counts.h"

#include "base/memory.h"
#include "model/memory/data_source.h"

enum { OPERATION_LOAD = 2, OPERATION_STORE = 4 };
enum { SNOOP_HIT = 4, SNOOP_HITM = 16, SNOOP_EXTENDED_PEER = 2 };
enum { LOCKED = 2, BLOCKED_BY_DATA = 2, BLOCKED_BY_ADDRESS = 4 };
enum {
    LEVEL_UNKNOWN = 1 << 0,
    LEVEL_HIT = 1 << 1,
    LEVEL_MISS = 1 << 2,
    LEVEL_L1 = 1 << 3,
    LEVEL_FILL_BUFFER = 1 << 4,
    LEVEL_L2 = 1 << 5,
    LEVEL_L3 = 1 << 6,
    LEVEL_LOCAL_RAM = 1 << 7,
    LEVEL_REMOTE_RAM = 3 << 8,
    LEVEL_REMOTE_CACHE = 3 << 10,
    LEVEL_IO = 1 << 12,
    LEVEL_UNCACHED = 1 << 13,
};

static access_set when(unsigned condition, enum access_class class)
{
    return condition ? ACCESS(class) : 0;
}

/* Newer processors give the level as a number, and some no longer as a mask too. */
static unsigned level_mask(const struct data_source *source)
{
    enum { NUMBER_ANY_CACHE = 11, NUMBER_RAM = 13 };
    static const unsigned local[16] = {[1] = LEVEL_L1,
                                       [2] = LEVEL_L2,
                                       [3] = LEVEL_L3,
                                       [4] = LEVEL_L3,
                                       [8] = LEVEL_UNCACHED,
                                       [10] = LEVEL_IO,
                                       [NUMBER_ANY_CACHE] = LEVEL_L3,
                                       [12] = LEVEL_FILL_BUFFER,
                                       [NUMBER_RAM] = LEVEL_LOCAL_RAM};
    unsigned place = local[source->level_number];
    if (source->level >= LEVEL_L1 || !place)
        return source->level;
    if (source->remote)
        place = source->level_number == NUMBER_RAM ? LEVEL_REMOTE_RAM : LEVEL_REMOTE_CACHE;
    return place | (source->level & LEVEL_MISS ?: LEVEL_HIT);
}

static access_set classify_load(const struct data_source *source, unsigned level)
{
    unsigned hitm = source->snoop & SNOOP_HITM;
    unsigned clean_hit = source->snoop & SNOOP_HIT;
    unsigned peer = source->snoop_extended & SNOOP_EXTENDED_PEER;
    bool remote = source->remote && !source->hops;
    access_set classes = when(level & LEVEL_MISS, LOAD_MISS);
    if (level & LEVEL_HIT) {
        classes |=
            when(level & LEVEL_UNCACHED, LOAD_UNCACHED) | when(level & LEVEL_IO, LOAD_IO) |
            when(level & LEVEL_FILL_BUFFER, LOAD_FILL_BUFFER) | when(level & LEVEL_L1, LOAD_L1) |
            when(level & LEVEL_L2, hitm ? LOAD_LOCAL_HITM : LOAD_L2) |
            when(level & LEVEL_L3, hitm ? LOAD_LOCAL_HITM : LOAD_LAST_LEVEL) |
            when(peer && (level & (LEVEL_L2 | LEVEL_L3)), LOAD_LOCAL_PEER) |
            when(level & LEVEL_LOCAL_RAM, LOAD_LOCAL_RAM) |
            when((level & LEVEL_REMOTE_RAM) || (remote && level == source->level), LOAD_REMOTE_RAM);
        classes |= when(classes & (ACCESS(LOAD_LOCAL_RAM) | ACCESS(LOAD_REMOTE_RAM)),
                        clean_hit ? LOAD_SHARED : LOAD_EXCLUSIVE);
    }
    if (!(level & LEVEL_REMOTE_CACHE) && !remote)
        return classes;
    if (clean_hit || hitm)
        return classes | ACCESS(clean_hit ? LOAD_REMOTE_CACHE : LOAD_REMOTE_HITM);
    return classes | when(peer, LOAD_REMOTE_CACHE) | when(peer, LOAD_REMOTE_PEER);
}

static access_set classify_store(unsigned level)
{
    return when((level & LEVEL_HIT) && (level & LEVEL_UNCACHED), STORE_UNCACHED) |
           when((level & LEVEL_HIT) && (level & LEVEL_L1), STORE_L1_HIT) |
           when((level & LEVEL_MISS) && (level & LEVEL_L1), STORE_L1_MISS) |
           when(level & LEVEL_UNKNOWN, STORE_NO_LEVEL);
}

access_set classify_access(uint64_t data_source, uint64_t address, bool mapped)
{
    struct data_source source = data_source_decode(data_source);
    access_set classes = ACCESS(ACCESS_ANY) | when(source.lock & LOCKED, ACCESS_LOCKED) |
                         when(source.blocked & BLOCKED_BY_DATA, ACCESS_BLOCKED_BY_DATA) |
                         when(source.blocked & BLOCKED_BY_ADDRESS, ACCESS_BLOCKED_BY_ADDRESS);
    bool is_load = source.operation & OPERATION_LOAD;
    if (!is_load && !(source.operation & OPERATION_STORE))
        return classes | ACCESS(ACCESS_UNKNOWN);
    classes |= ACCESS(is_load ? LOAD_ANY : STORE_ANY);
    if (!address)
        return classes | ACCESS(is_load ? LOAD_NO_ADDRESS : STORE_NO_ADDRESS);
    unsigned level = level_mask(&source);
    return classes | when(!mapped, ACCESS_UNMAPPED) |
           (is_load ? classify_load(&source, level) : classify_store(level));
}

static const enum access_class weighed[] = {LOAD_REMOTE_HITM, LOAD_LOCAL_HITM, LOAD_REMOTE_PEER,
                                            LOAD_LOCAL_PEER, LOAD_ANY};

void access_counts_add(struct access_counts *counts, access_set classes, uint64_t weight)
{
    for (access_set left = classes; left; left &= left - 1)
        counts->samples[__builtin_ctz(left)]++;
    for (size_t i = 0; i < ARRAY_SIZE(weighed); i++) {
        if (classes & ACCESS(weighed[i])) {
            counts->weights[i].sum += weight;
            counts->weights[i].count++;
            break;
        }
    }
}

uint64_t access_count(const struct access_counts *counts, access_set classes)
{
    uint64_t sum = 0;
    for (; classes; classes &= classes - 1)
        sum += counts->samples[__builtin_ctz(classes)];
    return sum;
}

double access_latency(const struct access_counts *counts, access_set classes)
{
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(weighed); i++) {
        if (classes & ACCESS(weighed[i])) {
            sum += (double)counts->weights[i].sum;
            count += counts->weights[i].count;
        }
    }
    return count ? sum / count : 0;
}
