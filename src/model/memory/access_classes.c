#include "model/memory/access_classes.h"

#include "model/memory/data_source.h"

/* The first that fits is taken. The values are those of the kernel's PERF_MEM_ constants. */
static const struct access_class {
    const char *name;
    unsigned value;
    bool is_bit; /* the field may have other bits too */
} classes[BREAKDOWNS][MAX_ACCESS_CLASSES] = {
    [BY_OPERATION] = {{"Load", 2},
                      {"Store", 4},
                      {"Ld+St", 6},
                      {"Pfetch", 8, true},
                      {"Exec", 16, true},
                      {"Other", 0, true}},
    [BY_CACHE] = {{"L1", 1},
                  {"L2", 2},
                  {"L3", 3},
                  {"L4", 4},
                  {"L1-buf", 12},
                  {"L2-buf", 5},
                  {"Other", 0, true}},
    [BY_MEMORY] = {{"RAM", 13},
                   {"MSC", 6},
                   {"Uncach", 8},
                   {"CXL", 9},
                   {"IO", 10},
                   {"PMEM", 14},
                   {"Other", 0, true}},
    [BY_SNOOP] = {{"Hit", 4}, {"HitM", 16}, {"Miss", 8}, {"Other", 0, true}},
    [BY_TLB] = {{"L1-Hit", 8 | 2},
                {"L2-Hit", 16 | 2},
                {"L?-Hit", 16 | 8 | 2},
                {"Miss", 4, true},
                {"Other", 0, true}},
};

const char *access_class_name(enum breakdown by, unsigned index)
{
    return classes[by][index].name;
}

unsigned access_class_of(enum breakdown by, uint64_t data_source)
{
    struct data_source source = data_source_decode(data_source);
    const unsigned fields[BREAKDOWNS] = {source.operation, source.level_number, source.level_number,
                                         source.snoop, source.tlb};
    const struct access_class *class = classes[by];
    while ((class->is_bit ? fields[by] & class->value : fields[by]) != class->value)
        class ++;
    return (unsigned)(class - classes[by]);
}
