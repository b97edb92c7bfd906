#include "trace/code.h"

#include "arch/instruction.h"
#include "base/intern.h"
#include "symbols/objects/object.h"

#include <pthread.h>

enum {
    JUMP = IP_FLAG_BRANCH,
    CALL = IP_FLAG_BRANCH | IP_FLAG_CALL,
    RETURN = IP_FLAG_BRANCH | IP_FLAG_RETURN,
    CONDITIONAL = IP_FLAG_BRANCH | IP_FLAG_CONDITIONAL,
};

/* An instruction matches if its first bytes after any prefixes, masked, are these. */
static const struct branch_form {
    uint8_t opcode_size, opcode[3], mask[3];
    enum block_exit exit;
    unsigned flags;
} branch_forms[] = {
    {1, {0x70}, {0xf0}, EXIT_CONDITIONAL, CONDITIONAL},
    {2, {0x0f, 0x80}, {0xff, 0xf0}, EXIT_CONDITIONAL, CONDITIONAL},
    {1, {0xe0}, {0xfc}, EXIT_CONDITIONAL, CONDITIONAL}, /* loop, jrcxz */
    {1, {0xe8}, {0xff}, EXIT_DIRECT, CALL},
    {1, {0xe9}, {0xfd}, EXIT_DIRECT, JUMP},
    {1, {0xc2}, {0xf6}, EXIT_RETURN, RETURN},
    {2, {0xff, 0x10}, {0xff, 0x30}, EXIT_INDIRECT, CALL},
    {2, {0xff, 0x20}, {0xff, 0x30}, EXIT_INDIRECT, JUMP},
    {1, {0x9a}, {0xff}, EXIT_INDIRECT, CALL}, /* far */
    {1, {0xea}, {0xff}, EXIT_INDIRECT, JUMP},
    {1, {0xcf}, {0xff}, EXIT_INDIRECT, RETURN | IP_FLAG_INTERRUPT},
    {1, {0xcc}, {0xfc}, EXIT_INDIRECT, CALL | IP_FLAG_INTERRUPT}, /* int3, int, into */
    {1, {0xf1}, {0xff}, EXIT_INDIRECT, CALL | IP_FLAG_INTERRUPT},
    {2, {0x0f, 0x05}, {0xff, 0xff}, EXIT_INDIRECT, CALL | IP_FLAG_SYSCALLRET},
    {2, {0x0f, 0x34}, {0xff, 0xff}, EXIT_INDIRECT, CALL | IP_FLAG_SYSCALLRET},
    {2, {0x0f, 0x07}, {0xff, 0xff}, EXIT_INDIRECT, RETURN | IP_FLAG_SYSCALLRET},
    {2, {0x0f, 0x35}, {0xff, 0xff}, EXIT_INDIRECT, RETURN | IP_FLAG_SYSCALLRET},
    {3, {0x0f, 0x01, 0xc2}, {0xff, 0xff, 0xfe}, EXIT_INDIRECT, CALL | IP_FLAG_VMENTRY},
};

struct block_key {
    uint64_t offset, object, is_64_bit;
};

struct code_map {
    pthread_mutex_t lock;
    struct intern_table keys;
    VEC(const struct block *) blocks;
    struct arena arena;
};

struct code_map *code_map_create(void)
{
    struct code_map *map = NEW(struct code_map, 1);
    pthread_mutex_init(&map->lock, NULL);
    return map;
}

void code_map_destroy(struct code_map *map)
{
    if (!map)
        return;
    pthread_mutex_destroy(&map->lock);
    intern_deinit(&map->keys);
    vec_deinit(&map->blocks);
    arena_deinit(&map->arena);
    free(map);
}

static bool is_prefix(uint8_t byte, bool is_64_bit)
{
    static const char legacy[] = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3";
    return memchr(legacy, byte, sizeof legacy - 1) || (is_64_bit && byte >> 4 == 4);
}

static bool has_form(const uint8_t *code, unsigned length, const struct branch_form *form)
{
    for (unsigned i = 0; i < form->opcode_size; i++)
        if (i >= length || (code[i] & form->mask[i]) != form->opcode[i])
            return false;
    return true;
}

/* Sets the block's exit if the instruction is a branch. */
static void classify(struct block *block, const uint8_t *code, unsigned length)
{
    for (; length > 1 && is_prefix(*code, block->is_64_bit); length--)
        code++;
    const struct branch_form *form = branch_forms;
    while (!has_form(code, length, form))
        if (++form == branch_forms + ARRAY_SIZE(branch_forms))
            return;
    block->exit = form->exit;
    block->flags = (uint16_t)form->flags;
    if (form->exit > EXIT_CONDITIONAL || length == form->opcode_size)
        return;
    int64_t distance = (int64_t)(code[length - 1] ^ 0x80) - 0x80;
    for (unsigned i = length - 1; i > form->opcode_size; i--)
        distance = distance * 256 + code[i - 1];
    block->distance = (int32_t)distance;
}

static const struct block *decode_block(struct code_map *map, struct object *object,
                                        uint64_t offset, bool is_64_bit)
{
    uint8_t bytes[MAX_BLOCK_INSTRUCTIONS * MAX_INSTRUCTION_LENGTH], lengths[MAX_BLOCK_INSTRUCTIONS];
    size_t size = object_read_code(object, offset, bytes, sizeof bytes);
    struct block block = {.object = object, .offset = offset, .is_64_bit = is_64_bit};
    while (block.exit == EXIT_FALL && block.count < MAX_BLOCK_INSTRUCTIONS) {
        struct code code = {.bytes = bytes + block.size, .size = size - block.size};
        unsigned length = instruction_length(is_64_bit ? &arch_x86_64 : &arch_i386, false, &code);
        if (!length)
            break;
        classify(&block, code.bytes, length);
        lengths[block.count++] = block.last_length = (uint8_t)length;
        block.size += length;
    }
    struct block *stored = arena_alloc(&map->arena, sizeof block + block.count + block.size);
    *stored = block;
    memcpy(stored->data, lengths, block.count);
    memcpy(stored->data + block.count, bytes, block.size);
    return stored;
}

static const struct block *find_shared(struct code_map *map, const struct code_request *request)
{
    static const struct block unmapped;
    struct location location = thread_locate(request->thread, trace_cpumode(request->address),
                                             request->address, false, request->time);
    if (!location.object)
        return &unmapped;
    struct block_key key = {location.offset, (uintptr_t)location.object, request->is_64_bit};
    pthread_mutex_lock(&map->lock);
    uint32_t id = intern(&map->keys, &key, sizeof key);
    if (id == map->blocks.count)
        vec_push(&map->blocks, decode_block(map, location.object, key.offset, request->is_64_bit));
    const struct block *block = map->blocks.items[id];
    pthread_mutex_unlock(&map->lock);
    return block;
}

const struct block *code_find(struct code_map *map, struct code_cache *cache,
                              const struct code_request *request)
{
    uint64_t address = request->address;
    const struct block *block = find_shared(map, request);
    /* A JIT's code can change while the address space stays the same. */
    if (block->object && object_kind(block->object) != OBJECT_JIT)
        *code_cache_slot(cache, address) =
            (struct code_cache_entry){address, space_holding(request->thread, address), block};
    return block;
}
