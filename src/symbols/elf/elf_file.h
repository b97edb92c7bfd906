/* An ELF image in memory, mapped from a file or decompressed, with no descriptor kept open, and
 * the layout that ties its addresses to an object's offsets. */
#pragma once

#include "base/vec.h"
#include "symbols/elf/build_id.h"

#include <gelf.h>
#include <sys/stat.h>

struct elf_file {
    Elf *elf; /* for one thread at a time */
    GElf_Ehdr header;
    const uint8_t *bytes;
    size_t size;
    uint64_t inflated_size;    /* with what its compressed sections hold */
    void *owned_bytes;         /* NULL if the file is mapped */
    struct snapshot *snapshot; /* or NULL */
    char *path;
    struct stat status;
    uint32_t generation; /* of the inode; 0 if unknown */
    struct build_id build_id;
    bool has_packed_sections;
    bool has_code; /* false for a separate debug file */
};

/* NULL with errno set: ENOEXEC for what is not ELF, EFBIG if its sections overlap or would inflate
 * beyond the limits. The file may be compressed. */
struct elf_file *elf_file_open(const char *path);
/* Takes over BYTES, which came from malloc. PATH is only a label. */
struct elf_file *elf_file_from_memory(void *bytes, size_t size, const char *path);
/* From a compressed image, which is not kept. */
struct elf_file *elf_file_unpack(const void *packed, size_t packed_size, const char *path);
/* Another libelf handle on FILE's bytes, which must outlive it. Nothing of it may be changed. */
struct elf_file *elf_file_borrow(const struct elf_file *file);
/* A handle whose section headers may be changed, though not the bytes. NULL if those are lost. FD
 * is -1, or a descriptor for the caller to close once libdw has learnt the file's folder from it.
 */
struct elf_file *elf_file_reopen(const struct elf_file *file, int *fd);
void elf_file_destroy(struct elf_file *file);

bool elf_is_swapped(Elf *elf);
/* From a section of either kind; an implicit addend is given as 0. False past the end. */
bool elf_get_relocation(Elf_Data *entries, int index, GElf_Rela *relocation);
/* The first section with that name and with contents, or NULL. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);
/* A section's bytes within the image, or NULL if they lie outside it. */
const void *elf_file_contents(const struct elf_file *file, const GElf_Shdr *section);
const void *elf_file_section(const struct elf_file *file, const char *name, size_t *size);
const char *elf_section_name(Elf *elf, const GElf_Shdr *section);
bool elf_file_has_symtab(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);

/* The file that FILE shares DWARF with, as dwz leaves it: its name, or NULL, and its id. In DWARF
 * 5's form of the link, that file has a checksum instead, which serves as its build id. */
const char *elf_file_alternate(const struct elf_file *file, struct build_id *id);

struct segment {
    uint64_t address, offset, file_size, memory_size;
};

typedef VEC(struct segment) elf_layout;

void elf_file_layout(const struct elf_file *file, elf_layout *layout);
/* NULL outside every segment. Bytes that are in the file come before zero-filled ones. */
const struct segment *layout_find_address(const elf_layout *layout, uint64_t address);
const struct segment *layout_find_offset(const elf_layout *layout, uint64_t offset);

/* A module is not linked, so its sections have no addresses. This gives each the distance from
 * .text at which the kernel loads it, or else NOT_PLACED. The caller frees the array. */
#define NOT_PLACED (1ULL << 62)
uint64_t *elf_place_sections(Elf *elf, size_t *count);

/* Lets these of its bytes leave memory. They are read again when they are touched. */
void elf_file_pass_over(const struct elf_file *file, const void *from, const void *until);
