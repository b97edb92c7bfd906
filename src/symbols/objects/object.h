/* An object is something that was mapped: a file, the vdso, the kernel, a module or JIT code. It
 * answers questions about an "offset", which is the file offset for files and the vdso, and the
 * run-time address for the rest (see object_is_absolute).
 *
 * Every call is thread-safe, and loads what it needs on first use. No descriptor stays open.
 * Results live as long as the registry. Names are raw bytes: escape them before showing them. */
#pragma once

#include "symbols/elf/build_id.h"
#include "symbols/names/symbol.h"

#include <time.h>

struct object;

enum object_kind {
    OBJECT_FILE,
    OBJECT_VDSO,
    OBJECT_KERNEL,
    OBJECT_MODULE,
    OBJECT_JIT,      /* a process's executable anonymous memory */
    OBJECT_BPF,      /* and other code announced by a ksymbol record */
    OBJECT_SUPPLIED, /* described by another tool's profile: see supplied.h */
    OBJECT_OTHER,    /* [heap], [stack], //anon...: never has symbols */
};

/* These do no I/O. */
uint32_t object_id(const struct object *object);
enum object_kind object_kind(const struct object *object);
bool object_is_absolute(const struct object *object);
bool object_in_kernel(const struct object *object);
const char *object_long_name(const struct object *object);  /* /usr/lib/libc.so.6 */
const char *object_short_name(const struct object *object); /* libc.so.6, [ext4], [JIT] tid 7 */
struct build_id object_recorded_build_id(const struct object *object);

/* Status */

enum object_state {
    OBJECT_FINE,
    OBJECT_MISSING,    /* no file, kernel symbols or JIT map was found */
    OBJECT_MISMATCH,   /* only something other than what was recorded */
    OBJECT_UNREADABLE, /* damaged, not ELF, not a regular file, or no permission */
    OBJECT_STRIPPED,   /* the right file, but with exported symbols at most */
    OBJECT_RESTRICTED, /* the kernel hid its addresses */
};

struct object_status {
    enum object_state state;
    const char *path;         /* the file in use, or else the one rejected; may be NULL */
    const char *debug_path;   /* the separate debug file in use, or NULL */
    const char *reason;       /* a phrase, such as "its build id is 12ab, not 34cd"; "" if fine */
    struct build_id build_id; /* the recorded one, or else that of the file in use */
    bool has_wrong_line; /* the map or kallsyms is in use, but for the line that REASON names */
};

const struct object_status *object_status(struct object *object);
/* The same if the symbols have been sought already, or else NULL. Does no I/O. */
const struct object_status *object_known_status(const struct object *object);

/* A phrase on the debug file of another build that lies in place of the right one, or NULL. Does no
 * I/O, so it knows only of the files that have been sought. */
const char *object_stale_debug_file(const struct object *object);
/* Whether the binary has been overwritten since it was read, and no copy was kept. */
bool object_code_is_gone(struct object *object);
/* When the binary in use was written, or 0. */
time_t object_build_time(struct object *object);

/* The id of what was mapped: the recorded one unless that is known to be another file's, or else
 * that of the verified file. None if it cannot be told. Loads no symbols. */
struct build_id object_true_build_id(struct object *object);

/* Symbols */

/* The function or variable that covers OFFSET, or NULL. Lock-free once loaded. */
const struct symbol *object_symbol_at(struct object *object, uint64_t offset);
/* All symbols, sorted by start but for a JIT's. Every symbol pointer points into this array. */
const struct symbol *object_symbols(struct object *object, size_t *count);
/* The first symbol with this raw or demangled name, or NULL. Takes linear time. */
const struct symbol *object_symbol_named(struct object *object, const char *name);
/* Demangled unless the options forbid it. */
const char *symbol_name(struct object *object, const struct symbol *symbol);

/* A JIT may put new code at an old address. For an OBJECT_JIT, this gives the offset that stands
 * for the code at ADDRESS at TIME; for any other object, ADDRESS. */
uint64_t object_offset_at_time(struct object *object, uint64_t address, uint64_t time);
/* Whether that offset ever depends on the time. */
bool object_has_timed_code(struct object *object);

/* Code */

struct object_format {
    uint16_t machine; /* EM_*; from the recording if there is no ELF file; 0 if unknown */
    bool is_64_bit, is_big_endian;
    uint32_t flags; /* e_flags */
};

struct object_format object_format(struct object *object);

/* Between offsets and the addresses that the ELF file, its DWARF and objdump use. Without an ELF
 * file, both are the same (but for the mark that object_offset_at_time may add, which is removed).
 */
uint64_t object_offset_to_address(struct object *object, uint64_t offset);
uint64_t object_address_to_offset(struct object *object, uint64_t address);

/* Copies up to SIZE bytes and returns how many there were: 0 if the code cannot be had. */
size_t object_read_code(struct object *object, uint64_t offset, void *buffer, size_t size);

/* Source. Equal strings of one object have equal pointers. */

bool object_has_lines(struct object *object);
/* The line of the innermost inlined function at OFFSET. */
struct source_line object_line_at(struct object *object, uint64_t offset);
/* Fills FRAMES with the functions inlined at OFFSET, innermost first and without the real
 * function that holds them, and returns their number. Threads take turns within one object. */
size_t object_inlines_at(struct object *object, uint64_t offset,
                         struct inline_frame frames[MAX_INLINE_DEPTH]);
/* The same without call sites, which spares reading the line tables and is much faster. */
size_t object_inline_names_at(struct object *object, uint64_t offset,
                              struct inline_frame frames[MAX_INLINE_DEPTH]);
/* As inline_frame.origin, for the real function at OFFSET; NO_ID without debug information. */
uint32_t object_origin_at(struct object *object, uint64_t offset);
/* Of an origin that this object gave. */
struct definition object_definition(struct object *object, uint32_t origin);
/* Its name within the namespaces, classes and functions that enclose it, or NULL. */
const char *object_scoped_name(struct object *object, uint32_t origin);
/* Whether DWARF shows that no indirect jump leaves the function at OFFSET. */
bool object_has_only_direct_tail_calls(struct object *object, uint64_t offset);
/* Where to read the source file that debug information calls PATH: in the bundle, under --symfs,
 * or PATH itself. The caller frees it. */
char *object_source_path(struct object *object, const char *path);
