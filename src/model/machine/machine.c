#include "model/machine/machine.h"

#include "base/string_pool.h"
#include "model/machine/space_history.h"
#include "symbols/jit/jvm_methods.h"
#include "symbols/objects/canonical.h"

struct deferred_chain {
    uint64_t cookie;
    const uint64_t *entries;
    size_t count;
};

struct machine {
    const struct recording *recording;
    struct objects *objects;
    bool live;
    size_t build_ids_noted;
    struct arena arena;
    struct string_pool strings;
    struct versions names; /* by tid */
    struct space_history spaces;
    const struct mapping *kernel_image;
    struct intern_table cgroup_ids, chain_keys, mapped_objects;
    VEC(const char *) cgroup_paths;
    VEC(struct deferred_chain) chains;
    VEC(const struct mapping *) code_mappings;
};

/* Sets the value that belongs to an id from an intern table, which may be the next new one. */
#define SET_BY_ID(vec, id, value)                                                                  \
    ((id) == (vec)->count ? (void)vec_push(vec, value) : (void)((vec)->items[id] = (value)))

static const char *keep_string(struct machine *machine, const char *string)
{
    return string_pool_get(&machine->strings, string_pool_add(&machine->strings, string));
}

/* In a live pipe they arrive among the other records. */
static void note_new_build_ids(struct machine *machine)
{
    const struct features *features = &machine->recording->features;
    for (; machine->build_ids_noted < features->build_ids.count; machine->build_ids_noted++) {
        const struct build_id_entry *entry = &features->build_ids.items[machine->build_ids_noted];
        struct build_id id = build_id_from(entry->id, entry->size);
        if (entry->cpumode != CPUMODE_GUEST_KERNEL && entry->cpumode != CPUMODE_GUEST_USER)
            objects_note_build_id(machine->objects, entry->path, &id,
                                  entry->cpumode == CPUMODE_KERNEL);
    }
}

struct machine *machine_create(const struct recording *recording, struct objects *objects,
                               bool live)
{
    struct machine *machine = NEW(struct machine, 1);
    *machine = (struct machine){.recording = recording, .objects = objects, .live = live};
    space_history_init(&machine->spaces);
    versions_add(&machine->names, 0,
                 (struct version){.comm = "swapper", .report_comm = "swapper", .parent_tid = -1});
    note_new_build_ids(machine);
    return machine;
}

void machine_destroy(struct machine *machine)
{
    if (!machine)
        return;
    if (machine->live)
        vec_each (chain, &machine->chains)
            free((void *)chain->entries);
    vec_deinit(&machine->chains);
    vec_deinit(&machine->cgroup_paths);
    vec_deinit(&machine->code_mappings);
    intern_deinit(&machine->chain_keys);
    intern_deinit(&machine->cgroup_ids);
    intern_deinit(&machine->mapped_objects);
    versions_deinit(&machine->names);
    space_history_deinit(&machine->spaces);
    string_pool_deinit(&machine->strings);
    arena_deinit(&machine->arena);
    free(machine);
}

static const struct version *latest_space(const struct machine *machine, int32_t pid)
{
    return space_history_built(&machine->spaces, pid,
                               versions_latest(&machine->spaces.versions, pid));
}

static uint64_t end_of(uint64_t start, uint64_t length)
{
    return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

static const struct mapping *lay_mapping(struct machine *machine, int32_t pid, struct moment moment,
                                         struct mapping mapping, bool executable)
{
    mapping.absolute = object_is_absolute(mapping.object);
    /* Most objects are named by the path, which spares a search for it. */
    const char *name = object_long_name(mapping.object);
    mapping.path = strcmp(name, mapping.path) ? keep_string(machine, mapping.path) : name;
    const struct mapping *kept = arena_copy(&machine->arena, &mapping, sizeof mapping);
    space_history_lay(&machine->spaces, pid, moment, kept);
    if (executable) {
        uint32_t id = intern_u64(&machine->mapped_objects, (uintptr_t)mapping.object);
        SET_BY_ID(&machine->code_mappings, id, kept);
    }
    return kept;
}

static const struct jit_process *add_jit_process(struct machine *machine, int32_t pid,
                                                 const struct jit_process *parent, uint64_t time)
{
    struct jit_process process = {objects_get_jit(machine->objects, pid), parent, time};
    process.bytecodes =
        (struct mapping){BYTECODE_MARK, 2 * BYTECODE_MARK, .object = process.object,
                         .path = object_long_name(process.object), .absolute = true};
    return arena_copy(&machine->arena, &process, sizeof process);
}

/* A JIT that keeps its code from being both writable and executable maps one file twice, which no
 * loader of binaries does. .NET lists the precompiled code of its libraries with the rest. */
static bool may_hold_generated_code(const struct sideband_mmap *mmap)
{
    enum { RECORDED_MAP_SHARED = 1, RECORDED_PROT_WRITE = 2 };
    return mmap->executable && !mmap->build_id_size &&
           (mmap->flags & RECORDED_MAP_SHARED || mmap->prot & RECORDED_PROT_WRITE ||
            strstr(mmap->path, " (deleted)") || strstr(mmap->path, ".dll"));
}

static const struct mapping *as_generated(struct machine *machine, int32_t pid,
                                          struct mapping mapping)
{
    mapping.object = objects_get_jit(machine->objects, pid);
    mapping.path = keep_string(machine, mapping.path);
    mapping.absolute = true;
    return arena_copy(&machine->arena, &mapping, sizeof mapping);
}

/* What was mapped before the recording began counts as mapped then. */
static uint64_t mapping_time(const struct features *features, uint64_t time)
{
    return features->clock.wall_ns
               ? features_time_of_day(features, MAX(time, features->clock.clock_ns))
               : 0;
}

static void apply_mmap(struct machine *machine, const struct sideband *record)
{
    const struct sideband_mmap *mmap = &record->mmap;
    if (record->cpumode == CPUMODE_GUEST_KERNEL || record->cpumode == CPUMODE_GUEST_USER)
        return;
    note_new_build_ids(machine);
    bool in_kernel = record->cpumode == CPUMODE_KERNEL;
    struct object_identity identity = {
        .kind =
            object_kind_of_mapping(mmap->path, in_kernel, mmap->executable, mmap->build_id_size),
        .path = mmap->path,
        .build_id = build_id_from(mmap->build_id, mmap->build_id_size),
        .device_major = mmap->major,
        .device_minor = mmap->minor,
        .inode = mmap->inode,
        .generation = mmap->generation,
        .pid = mmap->pid,
        .mapped_at = mapping_time(&machine->recording->features, record->moment.time),
        .start = mmap->start,
        .size = mmap->length,
        .page_offset = mmap->file_offset,
    };
    struct mapping mapping = {
        .start = mmap->start,
        .end = end_of(mmap->start, mmap->length),
        /* The kernel reports an address as the vdso's offset on some architectures. */
        .file_offset = identity.kind == OBJECT_VDSO ? 0 : mmap->file_offset,
        .object = objects_get(machine->objects, &identity),
        .path = mmap->path,
        .inode = mmap->inode,
        .protection = mmap->prot,
        .flags = mmap->flags,
    };
    /* A kernel that hides its addresses is recorded as empty. */
    if (identity.kind == OBJECT_KERNEL && !mapping.end)
        mapping.end = UINT64_MAX;
    if (identity.kind == OBJECT_FILE && may_hold_generated_code(mmap))
        mapping.as_generated = as_generated(machine, mmap->pid, mapping);
    const struct mapping *kept = lay_mapping(machine, in_kernel ? KERNEL_SPACE : mmap->pid,
                                             record->moment, mapping, mmap->executable);
    if (identity.kind == OBJECT_KERNEL && !machine->kernel_image)
        machine->kernel_image = kept;
    if (identity.kind == OBJECT_JIT || mapping.as_generated) {
        struct version *process = versions_latest(&machine->spaces.versions, mmap->pid);
        process->jit = process->jit ?: add_jit_process(machine, mmap->pid, NULL, 0);
    }
}

static void apply_ksymbol(struct machine *machine, const struct sideband *record)
{
    uint64_t start = record->ksymbol.address;
    uint64_t end = end_of(start, record->ksymbol.length);
    /* Code that is gone can still be on a stack, and new code at its address covers it. */
    if (record->ksymbol.flags & KSYMBOL_FLAG_UNREGISTER)
        return;
    struct object *object =
        objects_get_ksymbol(machine->objects, record->ksymbol.name, start, end - start);
    struct mapping mapping = {start, end, .object = object, .path = record->ksymbol.name};
    lay_mapping(machine, KERNEL_SPACE, record->moment, mapping, true);
}

/* A new program runs none of its parent's generated code. */
static void disinherit(struct machine *machine, int32_t pid, struct moment moment)
{
    const struct version *latest = versions_latest(&machine->spaces.versions, pid);
    if (!latest || !latest->jit)
        return;
    latest = latest_space(machine, pid);
    space_history_restart(&machine->spaces, pid,
                          (struct version){moment, .space = latest->space, .files = latest->files},
                          false);
}

static void apply_comm(struct machine *machine, const struct sideband *record)
{
    if (record->misc & MISC_COMM_EXEC)
        disinherit(machine, record->comm.pid, record->moment);
    const char *name = keep_string(machine, record->comm.name);
    struct version *latest = versions_latest(&machine->names, record->comm.tid);
    if (latest && !latest->report_comm)
        latest->report_comm = name;
    struct version named = {.since = record->moment, .comm = name, .report_comm = name};
    named.pid = record->comm.pid;
    named.parent_tid = latest ? latest->parent_tid : -1;
    versions_add(&machine->names, record->comm.tid, named);
}

static void apply_fork(struct machine *machine, const struct sideband *record)
{
    const struct version *parent = versions_latest(&machine->names, record->task.ptid);
    /* A parent of another process is an earlier holder of that tid. */
    const char *name = parent && parent->pid == record->task.ppid ? parent->comm : NULL;
    struct version child = {.since = record->moment, .comm = name, .report_comm = name};
    child.pid = record->task.pid;
    child.parent_tid = record->task.ptid;
    versions_add(&machine->names, record->task.tid, child);

    if (record->task.pid == record->task.ppid || record->task.pid != record->task.tid)
        return;
    bool synthesised = record->misc & MISC_FORK_EXEC;
    const struct version *origin = synthesised ? NULL : latest_space(machine, record->task.ppid);
    struct version process = {record->moment, .space = origin ? origin->space : NULL,
                              .files = origin ? origin->files : NULL};
    if (process.space && origin->jit)
        process.jit = add_jit_process(machine, record->task.pid, origin->jit, record->moment.time);
    /* Then its addresses may mean other code than the parent's, so the spaces must not look equal.
     */
    space_history_restart(&machine->spaces, record->task.pid, process, process.jit);
}

/* A stream asks right away, so there only a thread's newest chain is kept. */
static void chain_key(const struct machine *machine, int32_t tid, uint64_t cookie, uint64_t key[2])
{
    key[0] = (uint32_t)tid;
    key[1] = machine->live ? 0 : cookie;
}

static void apply_deferred_chain(struct machine *machine, const struct sideband *record)
{
    struct deferred_chain chain = {record->deferred.cookie, record->deferred.callchain,
                                   record->deferred.count};
    uint64_t key[2];
    chain_key(machine, record->tid, chain.cookie, key);
    uint32_t id = intern(&machine->chain_keys, key, sizeof key);
    if (machine->live) {
        void *old = id < machine->chains.count ? (void *)machine->chains.items[id].entries : NULL;
        uint64_t *copy = xreallocarray(old, chain.count, sizeof *copy);
        for (size_t i = 0; i < chain.count; i++)
            copy[i] = chain.entries[i];
        chain.entries = copy;
    }
    SET_BY_ID(&machine->chains, id, chain);
}

static void apply_cgroup(struct machine *machine, const struct sideband *record)
{
    uint32_t id = intern_u64(&machine->cgroup_ids, record->cgroup.id);
    SET_BY_ID(&machine->cgroup_paths, id, keep_string(machine, record->cgroup.path));
}

/* An exit changes nothing: samples after it still resolve. */
static void (*const appliers[RECORD_TYPE_COUNT])(struct machine *, const struct sideband *) = {
    [RECORD_MMAP] = apply_mmap,       [RECORD_MMAP2] = apply_mmap,
    [RECORD_KSYMBOL] = apply_ksymbol, [RECORD_COMM] = apply_comm,
    [RECORD_FORK] = apply_fork,       [RECORD_CALLCHAIN_DEFERRED] = apply_deferred_chain,
    [RECORD_CGROUP] = apply_cgroup,
};

bool machine_heeds(uint32_t type)
{
    return type < ARRAY_SIZE(appliers) && appliers[type];
}

void machine_apply(struct machine *machine, const struct sideband *record)
{
    if (machine_heeds(record->type))
        appliers[record->type](machine, record);
}

static const struct version *space_at(const struct machine *machine, int32_t pid,
                                      struct moment moment, struct thread_state *state)
{
    return space_history_built(
        &machine->spaces, pid,
        versions_at(&machine->spaces.versions, pid, moment, &state->since, &state->until));
}

struct thread_state machine_thread(const struct machine *machine, int32_t pid, int32_t tid,
                                   struct moment moment)
{
    struct thread_state state = {.pid = pid, .tid = tid, .until = {UINT64_MAX, UINT64_MAX}};
    state.kernel_image = machine->kernel_image;
    const struct version *name =
        versions_at(&machine->names, tid, moment, &state.since, &state.until);
    if (name)
        state.comm = name->comm;
    else
        name = versions_first(&machine->names, tid);
    state.report_comm = name ? name->report_comm : NULL;

    int32_t process = pid == -1 && name ? name->pid : pid;
    const struct version *user = space_at(machine, process, moment, &state);
    const struct version *kernel = space_at(machine, KERNEL_SPACE, moment, &state);
    if (user) {
        state.user = user->space;
        state.files = user->files;
        state.user_stamp = user->stamp;
        state.jit = user->jit;
    }
    if (kernel) {
        state.kernel = kernel->space;
        state.kernel_stamp = kernel->stamp;
    }
    return state;
}

int32_t machine_pid_of(const struct machine *machine, int32_t tid, struct moment moment)
{
    struct moment unused[2] = {0};
    const struct version *name = versions_at(&machine->names, tid, moment, &unused[0], &unused[1]);
    if (!name)
        name = versions_first(&machine->names, tid);
    return name ? name->pid : -1;
}

const char *machine_cgroup(const struct machine *machine, uint64_t id)
{
    uint32_t index = intern_find_u64(&machine->cgroup_ids, id);
    return index == NO_ID ? NULL : machine->cgroup_paths.items[index];
}

const uint64_t *machine_deferred_chain(const struct machine *machine, int32_t tid, uint64_t cookie,
                                       size_t *count)
{
    uint64_t key[2];
    chain_key(machine, tid, cookie, key);
    uint32_t id = intern_find(&machine->chain_keys, key, sizeof key);
    bool found = id != NO_ID && machine->chains.items[id].cookie == cookie;
    *count = found ? machine->chains.items[id].count : 0;
    return found ? machine->chains.items[id].entries : NULL;
}

const struct mapping *machine_code_mapping(const struct machine *machine,
                                           const struct object *object)
{
    uint32_t id = NO_ID;
    for (; object && id == NO_ID; object = object_next_alias(object))
        id = intern_find_u64(&machine->mapped_objects, (uintptr_t)object);
    return id == NO_ID ? NULL : machine->code_mappings.items[id];
}

static int compare_tasks(const void *a, const void *b)
{
    return COMPARE(((const struct task *)a)->tid, ((const struct task *)b)->tid);
}

struct task *machine_tasks(const struct machine *machine, size_t *count)
{
    const int32_t *tids = machine->names.numbers.keys;
    *count = machine->names.numbers.count;
    struct task *tasks = NEW(struct task, *count);
    for (size_t i = 0; i < *count; i++) {
        const struct version *name = versions_latest(&machine->names, tids[i]);
        const struct version *last = latest_space(machine, name->pid);
        tasks[i] = (struct task){name->pid, tids[i], name->parent_tid, name->comm,
                                 last ? last->space : NULL};
    }
    qsort(tasks, *count, sizeof *tasks, compare_tasks);
    return tasks;
}
