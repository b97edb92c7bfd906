/* The registry of one recording's objects. The loader describes each mapping and gets an object
 * for it, without any I/O; files are sought and read when an object is first asked a question.
 * Every call is thread-safe. Strings are copied, except those of the options. */
#pragma once

#include "base/job.h"
#include "symbols/objects/object.h"

#include <time.h>

/* Zeroed is the default. The strings must outlive the registry. */
struct symbol_options {
    const char *buildid_dir; /* NULL: $PERF_BUILDID_DIR, or else ~/.debug */
    const char *symfs, *vmlinux, *kallsyms;
    const char *bundle_dir; /* an unpacked bundle or `perf archive`, searched first */
    bool no_demangle, ignores_vmlinux;
    bool skip_identity_check;
    bool keep_copies;        /* of the files, in case they are overwritten: see elf/snapshot.h */
    bool announce_downloads; /* on standard error */
};

/* What is known of the recording and of the machine that made it. Any field may be zero. */
struct recorded_host {
    const char *arch, *kernel_release, *hostname;
    const char *folder;        /* that holds the recording */
    const char *side_folder;   /* its own, where `record` gathered maps and jitdumps */
    const char *kcore_dir;     /* RECORDING/kcore_dir, if `perf record --kcore` made one */
    struct timespec modified;  /* the recording's mtime, if it is a regular file or a directory */
    uint64_t last_sample_time; /* from the header */
    bool has_clockid;          /* recorded with -k mono, the clock of a jitdump's times */
};

/* One mmap record. */
struct object_identity {
    enum object_kind kind; /* from object_kind_of_mapping */
    const char *path;      /* as recorded: "[kernel.kallsyms]_text" names the reference symbol */
    struct build_id build_id;
    uint32_t device_major, device_minor;
    uint64_t inode, generation;
    int32_t pid;
    uint64_t mapped_at; /* nanoseconds since 1970; 0 if the recording cannot tell */
    /* These place the kernel (PAGE_OFFSET is the reference symbol's address) and modules. */
    uint64_t start, size, page_offset;
};

enum object_kind object_kind_of_mapping(const char *path, bool in_kernel, bool executable,
                                        bool has_build_id);

struct objects *objects_create(const struct symbol_options *options,
                               const struct recorded_host *host);
void objects_destroy(struct objects *objects);
/* Those that the object's registry was created with. */
const struct symbol_options *objects_options_of(const struct object *object);

/* A build id from the header or a record. It holds for objects that have not yet been loaded. */
void objects_note_build_id(struct objects *objects, const char *path, const struct build_id *id,
                           bool is_kernel);
/* The same identity gives the same object, in constant time. Pass every mapping, sampled or not:
 * that of a jit-PID.dump file tells where that process's JIT code is described. */
struct object *objects_get(struct objects *objects, const struct object_identity *identity);
/* The object for the code that a process generates. */
struct object *objects_get_jit(struct objects *objects, int32_t pid);
/* The object for a ksymbol record, such as a BPF program: one function, to be mapped at START. */
struct object *objects_get_ksymbol(struct objects *objects, const char *name, uint64_t start,
                                   uint64_t size);
/* The instructions of a BPF function, from the header. They are not copied. */
void objects_note_bpf_code(struct objects *objects, uint64_t start, const void *code, size_t size);

/* Ids are dense, in order of arrival. */
uint32_t objects_count(const struct objects *objects);
struct object *objects_at(const struct objects *objects, uint32_t id);
/* The first object with that recorded build id, or NULL. A name alone may stand for several
 * builds, so objects_get is the way to look one up by its path. */
struct object *objects_find_by_build_id(struct objects *objects, const struct build_id *id);
