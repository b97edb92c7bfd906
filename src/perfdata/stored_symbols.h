/* The names of the sampled functions, which Android's simpleperf stores in a recording's header so
 * that no binary is needed. It wrote them first as plain structures, and later as protobuf. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vec.h"

enum { FEATURE_STORED_SYMBOLS = 128, FEATURE_STORED_SYMBOLS_PROTOBUF = 132 };

static inline bool feature_has_symbols(uint64_t feature)
{
    return feature == FEATURE_STORED_SYMBOLS || feature == FEATURE_STORED_SYMBOLS_PROTOBUF;
}

/* simpleperf's numbers. */
enum stored_kind { STORED_KERNEL, STORED_MODULE, STORED_ELF, STORED_DEX, STORED_SYMBOL_MAP };

struct stored_symbol {
    uint64_t address, size;
    const char *name;
};

struct stored_file {
    const char *path;
    uint32_t kind;
    /* The lowest address of code, and its place in the file, or for a module in its mapping. */
    uint64_t first_address, first_offset;
    bool has_first_offset; /* in old recordings, the mapping begins at the lowest address */
    VEC(struct stored_symbol) symbols;
};

typedef VEC(struct stored_file) stored_files;

/* Adds the files of one feature, and fails IN where it is damaged. Strings point into the feature
 * or into STRINGS. */
void stored_files_read(stored_files *files, struct cursor *in, bool is_protobuf,
                       struct arena *strings);
void stored_files_deinit(stored_files *files);
