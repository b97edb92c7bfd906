#include "symbols/unwind/entrances.h"

#include "arch/x86_references.h"
#include "symbols/unwind/unwind_tables.h"

#include <endian.h>

enum { STRETCH_BITS = 7, STRETCH = 1 << STRETCH_BITS, PIECE_SIZE = 1 << 15, PIECE_OVERLAP = 8 };
enum {
    MOST_CODE = (1 << 24) - 1,
    MOST_BYTES = 48 << 20,
    MOST_CANDIDATES = 64,
    MOST_IN_A_STRETCH = 1 << 14
};

struct indexed_section {
    uint64_t address, offset, size;
    bool is_code;
};

/* Where a file may be loaded anywhere, each pointer in it is written by a relocation. So it stands
 * in a table of those, or in writable data, and an export stands in the table of symbols. */
static bool may_hold_pointers(const GElf_Shdr *header, const char *name, bool is_fixed)
{
    return is_fixed ? strncmp(name, ".eh_frame", strlen(".eh_frame")) != 0
                    : header->sh_flags & SHF_WRITE || header->sh_type == SHT_RELA ||
                          header->sh_type == SHT_DYNSYM;
}

/* False if the file cannot have an index. */
static bool list_sections(struct entrance_index *index, Elf *elf, bool is_fixed)
{
    enum { SHT_PACKED_BY_ANDROID = 0x60000002 };
    uint64_t start = UINT64_MAX, end = 0, bytes = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type == SHT_PACKED_BY_ANDROID)
            return false;
        bool is_code = header.sh_flags & SHF_EXECINSTR;
        if (!(header.sh_flags & SHF_ALLOC) || header.sh_type == SHT_NOBITS ||
            !(is_code ||
              may_hold_pointers(&header, elf_section_name(elf, &header) ?: "", is_fixed)))
            continue;
        if (header.sh_size > MOST_BYTES - bytes || header.sh_addr > UINT32_MAX - MOST_BYTES)
            return false;
        bytes += header.sh_size;
        vec_push(&index->sections, {header.sh_addr, header.sh_offset, header.sh_size, is_code});
        if (is_code) {
            start = MIN(start, header.sh_addr);
            end = MAX(end, header.sh_addr + header.sh_size);
        }
    }
    index->start = start;
    index->size = end - start;
    return start < end && index->size <= MOST_CODE;
}

static inline void note_pointer(struct entrance_index *index, uint64_t address)
{
    uint64_t position = address - index->start;
    if (position < index->size)
        index->pointed_at[position / 8] |= 1 << position % 8;
}

static void note_reference(void *context, const struct code_reference *reference)
{
    struct entrance_index *index = context;
    uint64_t target = reference->target - index->start;
    if (target >= index->size)
        return;
    if (reference->kind == REFERENCE_ADDRESS) {
        note_pointer(index, reference->target);
    } else if (reference->kind <= REFERENCE_JUMP) {
        uint32_t *last = &index->last_branches[target >> STRETCH_BITS];
        vec_push(&index->branches, {reference->end - index->start, target % STRETCH,
                                    reference->kind == REFERENCE_CALL, *last});
        *last = index->branches.count;
    }
}

static void note_aligned_pointers(struct entrance_index *index, const struct code *piece)
{
    uint64_t word;
    for (size_t at = -piece->address % sizeof word; at + sizeof word <= piece->size;
         at += sizeof word) {
        memcpy(&word, piece->bytes + at, sizeof word);
        note_pointer(index, le64toh(word));
    }
}

/* At a fixed address, a pointer takes four bytes anywhere: an operand, or a packed structure's. */
static void note_unaligned_pointers(struct entrance_index *index, const struct code *piece)
{
    typedef uint8_t lanes __attribute__((vector_size(16)));
    uint8_t third = index->start >> 16, fourth = index->start >> 24;
    uint8_t thirds = MIN(((index->start + index->size) >> 16) - (index->start >> 16), 255);
    for (size_t at = 0; at < piece->size; at += sizeof(lanes)) {
        if (at + sizeof(lanes) + 3 <= piece->size) {
            lanes its_third, its_fourth;
            memcpy(&its_third, piece->bytes + at + 2, sizeof(lanes));
            memcpy(&its_fourth, piece->bytes + at + 3, sizeof(lanes));
            lanes fits = (lanes)((its_third - third <= thirds) & (its_fourth - fourth <= 1));
            uint64_t halves[2];
            memcpy(halves, &fits, sizeof halves);
            if (!(halves[0] | halves[1]))
                continue;
        }
        uint32_t word;
        for (size_t i = at; i < at + sizeof(lanes) && i + sizeof word <= piece->size; i++) {
            memcpy(&word, piece->bytes + i, sizeof word);
            note_pointer(index, le32toh(word));
        }
    }
}

static bool read_section(struct entrance_index *index, struct object *object,
                         const struct indexed_section *section, bool is_fixed)
{
    uint8_t bytes[PIECE_SIZE + PIECE_OVERLAP];
    for (uint64_t at = 0; at < section->size; at += PIECE_SIZE) {
        struct code piece = {bytes, MIN(sizeof bytes, section->size - at), section->address + at};
        if (object_read_code(object, section->offset + at, bytes, piece.size) < piece.size)
            return false;
        if (section->is_code)
            x86_find_references(&piece, note_reference, index);
        if (is_fixed)
            note_unaligned_pointers(index, &piece);
        else if (!section->is_code)
            note_aligned_pointers(index, &piece);
    }
    return true;
}

static bool read_index(struct entrance_index *index, struct unwind_tables *tables)
{
    index->pointed_at = NEW(uint8_t, index->size / 8 + 1);
    index->last_branches = NEW(uint32_t, index->size / STRETCH + 1);
    vec_reserve(&index->branches, index->size / 16);
    note_pointer(index, tables->entry_point);
    vec_each (section, &index->sections)
        if (!read_section(index, tables->object, section, tables->is_fixed))
            return false;
    return true;
}

/* Go's tables of methods hold distances, which no search can tell from other numbers. */
bool has_entrances(struct object *object)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    struct entrance_index *index = &tables->entrances;
    if (index->state == INDEX_UNASKED) {
        bool may_have = tables->arch == &arch_x86_64 && !tables->is_go && tables->binary.elf &&
                        !object_in_kernel(object);
        pthread_mutex_lock(&tables->lock);
        if (index->state == INDEX_UNASKED)
            index->state = may_have && list_sections(index, tables->binary.elf, tables->is_fixed)
                               ? INDEX_UNREAD
                               : INDEX_NONE;
        pthread_mutex_unlock(&tables->lock);
    }
    return index->state != INDEX_NONE;
}

/* Or NULL. */
static const struct entrance_index *index_of(struct object *object)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    struct entrance_index *index = &tables->entrances;
    if (has_entrances(object) && index->state == INDEX_UNREAD) {
        pthread_mutex_lock(&index->lock);
        if (index->state == INDEX_UNREAD)
            index->state = read_index(index, tables) ? INDEX_READ : INDEX_NONE;
        pthread_mutex_unlock(&index->lock);
    }
    return index->state == INDEX_READ ? index : NULL;
}

void entrance_index_deinit(struct entrance_index *index)
{
    free(index->pointed_at);
    free(index->last_branches);
    vec_deinit(&index->branches);
    vec_deinit(&index->sections);
    pthread_mutex_destroy(&index->lock);
}

struct gathering {
    const struct code_function *function;
    uint64_t address;
    struct entrances *found;
    size_t candidates;
    bool is_doubtful;
};

/* The index has bytes that only look like a branch, so the function around them is decoded. */
static void try_candidate(struct gathering *gathering, uint64_t end, bool is_call)
{
    const struct code_function *function = gathering->function;
    struct entrances *found = gathering->found;
    uint64_t site = object_address_to_offset(function->object, end);
    if (gathering->is_doubtful || (site > function->start && site <= function->end && !is_call))
        return;
    struct code_function from = code_function_at(function->object, site - 1);
    gathering->is_doubtful = !from.object || ++gathering->candidates > MOST_CANDIDATES;
    if (gathering->is_doubtful)
        return;
    if (!same_code_function(&from, function) &&
        !edges_at(is_call ? function_edges_of(&from, false) : tail_calls_of(&from), site).count)
        return;
    for (struct entrance *known = found->items; known < found->items + found->count; known++)
        if (known->is_call == is_call && same_code_function(&known->from, &from)) {
            known->has_other_sites |= known->site != site;
            return;
        }
    gathering->is_doubtful = found->count == MOST_ENTRANCES;
    if (!gathering->is_doubtful)
        found->items[found->count++] = (struct entrance){from, site, is_call};
}

static void try_short_jump(void *context, const struct code_reference *jump)
{
    struct gathering *gathering = context;
    if (jump->target == gathering->address)
        try_candidate(gathering, jump->end, false);
}

static bool leads_to(const struct indexed_branch *branch, uint64_t position, bool with_calls)
{
    return branch->target_in_stretch == position % STRETCH && (with_calls || !branch->is_call);
}

bool may_be_pointed_at(const struct code_function *function)
{
    const struct entrance_index *index = index_of(function->object);
    uint64_t position =
        index ? object_offset_to_address(function->object, function->start) - index->start : 0;
    return !index || position >= index->size || index->pointed_at[position / 8] >> position % 8 & 1;
}

bool entrances_of(const struct code_function *function, bool with_calls, struct entrances *found)
{
    const struct entrance_index *index = index_of(function->object);
    struct gathering gathering = {
        function, object_offset_to_address(function->object, function->start), found};
    uint64_t position = index ? gathering.address - index->start : 0;
    if (!index || position >= index->size)
        return false;
    found->count = 0;
    found->by_pointer = may_be_pointed_at(function);
    const struct indexed_branch *branches = index->branches.items;
    uint32_t last = index->last_branches[position >> STRETCH_BITS];
    size_t count = 0, passed = 0;
    bool is_named = found->by_pointer;
    for (uint32_t id = last; id; id = branches[id - 1].next) {
        is_named |= leads_to(&branches[id - 1], position, true);
        count += leads_to(&branches[id - 1], position, with_calls);
        if (count > MOST_CANDIDATES || ++passed > MOST_IN_A_STRETCH)
            return false;
    }
    for (uint32_t id = last; id; id = branches[id - 1].next)
        if (leads_to(&branches[id - 1], position, with_calls))
            try_candidate(&gathering, index->start + branches[id - 1].end,
                          branches[id - 1].is_call);
    uint8_t bytes[2 * SHORT_JUMP_REACH];
    uint64_t before = MIN(MIN(position, function->start), SHORT_JUMP_REACH);
    struct code near = {
        bytes, object_read_code(function->object, function->start - before, bytes, sizeof bytes),
        gathering.address - before};
    x86_find_short_jumps(&near, try_short_jump, &gathering);
    /* What nothing names is dead, unless it is a cold part, which a switch's table may enter. */
    bool may_be_cold_part = !function->symbol || is_cold_part(function);
    return !gathering.is_doubtful && (is_named || found->count || !may_be_cold_part);
}

bool find_closed_tail_callers(const struct code_function *function, struct tail_callers *callers)
{
    struct code_function *reached = callers->functions;
    reached[0] = *function;
    callers->count = 1;
    struct entrances found;
    for (size_t i = 0; i < callers->count; i++) {
        if (may_be_pointed_at(&reached[i]) || !entrances_of(&reached[i], false, &found))
            return false;
        for (size_t j = 0; j < found.count; j++) {
            size_t known = 0;
            while (known < callers->count &&
                   !same_code_function(&reached[known], &found.items[j].from))
                known++;
            if (known == ARRAY_SIZE(callers->functions))
                return false;
            if (known == callers->count)
                reached[callers->count++] = found.items[j].from;
        }
    }
    return true;
}
