/* The insides of objects and their registry, shared by the files of this folder.
 *
 * An object is loaded in stages, each at most once and under the object's lock. What a stage
 * wrote is read without the lock from then on. */
#pragma once

#include "symbols/elf/elf_file.h"
#include "symbols/jit/jitdump.h"
#include "symbols/names/text_symbols.h"
#include "symbols/objects/object_elf.h"
#include "symbols/objects/objects.h"
#include "symbols/objects/stored_names.h"

#include <pthread.h>

enum { LARGEST_KALLSYMS = 1 << 30 };

/* A kallsyms file, read once for the kernel and all modules. */
struct kallsyms_file {
    bool sought;
    bool restricted;  /* one was found, with every address hidden */
    bool is_foreign;  /* it is of another kernel than the recorded one */
    bool same_layout; /* KASLR put the kernel where it was in the recording */
    char *text, *path;
    char *trouble; /* what is wrong with the last one tried, or NULL */
    struct kallsyms symbols;
};

struct path_facts {
    struct build_id build_id;
    bool ambiguous;       /* the header gives this path several ids */
    uint32_t header_path; /* for a module's short name: the path that the header gives it */
    uint32_t first_object;
};

struct bpf_code {
    const uint8_t *bytes;
    size_t size;
};

struct objects {
    struct symbol_options options;
    struct recorded_host host;
    bool recorded_here; /* this machine, and its own files rather than those of --symfs */
    VEC(char *) caches; /* build-id caches, in the order of search */
    struct stable_array list;
    struct stored_names stored_names;
    struct family *family;
    uint32_t sorted; /* how many objects the family has seen, under its lock */

    pthread_mutex_t lock; /* over the rest, up to the kallsyms */
    struct string_pool paths;
    VEC(struct path_facts) facts; /* by path id */
    struct intern_table identities, build_ids, jit_pids, bpf_starts;
    VEC(struct bpf_code) bpf_codes;
    VEC(uint32_t) object_of_build_id;
    VEC(const char *) jitdump_of_pid;
    const char *kernel_path; /* in the header */
    struct object *kernel;

    pthread_mutex_t kallsyms_lock;
    struct kallsyms_file saved_kallsyms, live_kallsyms;
};

enum stage {
    STAGE_BINARY = 1,  /* binary, layout, bias */
    STAGE_SYMBOLS = 2, /* table, status, debug files, JIT files */
    STAGE_DWARF = 4,   /* dwarf_file, alternate */
    STAGE_KCORE = 8,
};

struct file_mapping {
    uint64_t page_offset, size;
};

struct object {
    struct objects *registry;
    uint32_t id;
    struct object_identity identity; /* of its first mapping */
    const char *long_name, *short_name;
    const char *reference_symbol; /* the kernel's */
    bool is_absolute;
    struct file_mapping mappings[8]; /* distinct ones, under the registry's lock */

    /* See canonical.h. These are written under the family's lock. */
    _Atomic(struct object *) canonical; /* first_alias, once that has been asked for */
    struct lookalikes *lookalikes;
    struct object *first_alias;
    _Atomic(struct object *) next_alias;
    uint64_t shift;

    _Atomic unsigned stages;
    pthread_mutex_t lock;
    struct arena arena;

    struct elf_file *binary; /* a debug file, if nothing else was found */
    struct object_status binary_status;
    elf_layout layout;
    uint64_t bias; /* kernel and modules: the run-time address less the ELF address */

    struct symbol_table table;
    struct object_status status;
    struct elf_file *debug, *mini_debug;
    _Atomic(const char *) stale_debug_file;
    char *jit_bytes;
    struct jitdump jitdump;
    pthread_mutex_t names_lock;
    VEC(char *) demangled_names;
    pthread_mutex_t folds_lock;
    struct intern_table fold_starts;
    VEC(struct fold *) folds;

    const struct elf_file *dwarf_file; /* the binary, debug or dwarf_only */
    struct elf_file *dwarf_only, *alternate;
    bool has_dwarf;
    struct go_source *go_source; /* only without DWARF */
    pthread_mutex_t debug_info_lock;
    struct debug_info *debug_info;

    struct supplied *supplied; /* for an object of that kind */
    struct kcore *kcore;
    _Atomic(struct object_extension *) unwind_tables;
};

/* object.c */
void object_load(struct object *object, enum stage stage);
void object_load_locked(struct object *object, enum stage stage);
void object_destroy(struct object *object);
/* Sets STATUS, with lasting copies of the strings. */
void object_set_status(struct object *object, struct object_status *status, enum object_state state,
                       const char *path, const char *reason_format, ...)
    __attribute__((format(printf, 5, 6)));

/* object_source.c. See dwarf/callees.h; the caller frees the name. */
char *object_callee_before(struct object *object, uint64_t return_offset);
bool object_describes_calls(struct object *object, uint64_t offset);
bool object_defines_function(struct object *object, const char *name);

/* folded.c */
void object_forget_folds(struct object *object);

/* object_symbols.c. Fills the table from the binary and its debug files, and sets the status. */
void object_read_elf_symbols(struct object *object);

/* objects.c. NULL if there is none. */
const char *objects_jitdump_path(struct objects *objects, int32_t pid);
struct object *objects_host_kernel(struct objects *objects);
struct bpf_code objects_bpf_code(struct objects *objects, uint64_t start);

/* kernel.c */
void kernel_load_binary(struct object *kernel);
void kernel_load_symbols(struct object *kernel);
void kernel_load_kcore(struct object *kernel);
size_t kernel_read_memory(struct objects *objects, uint64_t address, void *buffer, size_t size);
void module_load_symbols(struct object *module);
/* Whether the running kernel is the recorded build. */
bool kernel_is_running(struct objects *objects);
void kallsyms_file_deinit(struct kallsyms_file *file);

/* jit.c */
void jit_load(struct object *object);
/* What is equal for processes whose code the same files describe. False if there are no files. */
bool jit_identify(struct object *object, uint64_t identity[5]);
