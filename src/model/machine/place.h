/* An address of a sample with its names, and the ways that perf prints them. */
#pragma once

#include "arch/instruction.h"
#include "base/text.h"
#include "model/machine/full_sample.h"
#include "symbols/objects/object.h"

struct place {
    struct location at;
    const struct symbol *symbol; /* or NULL */
    uint8_t cpumode;
    bool is_return; /* the names are those of the byte before */
};

struct place place_named(struct location at, uint8_t cpumode, bool is_return);
struct place place_at(const struct full_sample *full, uint8_t cpumode, uint64_t address,
                      bool is_return);
/* If PLACE is in folded code, names it as the call before RETURN_ADDRESS does, where that tells. */
void place_name_by_caller(struct place *place, const struct full_sample *full,
                          uint64_t return_address);
/* For an address whose mode is not recorded, such as a branch's or a variable's. */
struct place place_anywhere(const struct full_sample *full, uint64_t address);

static inline struct place place_of_ip(const struct full_sample *full)
{
    return place_at(full, full->sample->cpumode, full->sample->ip, false);
}

/* Each of its samples is one branch, from `ip` to `addr`. */
bool event_is_branches(const struct event *event);
/* Its samples' `addr` is worth naming: a branch's target or a page fault's address. */
bool event_names_addr(const struct event *event);

/* Not escaped; NULL if unknown. */
const char *place_symbol_name(const struct place *place);
/* Not escaped; "[unknown]" if nothing was mapped. */
const char *place_object_name(const struct place *place);
struct source_line place_line(const struct place *place);
/* The functions inlined there, innermost first. */
size_t place_inlines(const struct place *place, struct inline_frame frames[MAX_INLINE_DEPTH]);

/* These append escaped text: "+0x17", "/usr/bin/ls+0x1228", "ls.c:12". */
void place_append_symbol_offset(const struct place *place, struct text *out);
void place_append_object(const struct place *place, bool with_offset, struct text *out);
void place_append_line(const struct place *place, struct source_line line, bool full_path,
                       struct text *out);

/* Machine code, read for decoding. */
struct place_code {
    const struct arch *arch; /* NULL if unknown */
    bool big_endian;
    struct code code;
};

/* Reads up to SIZE bytes into BUFFER. */
struct place_code place_read_code(const struct place *place, uint8_t *buffer, size_t size);
/* Copies the sampled instruction, and returns its length: 0 if the code cannot be had. */
unsigned sample_instruction(const struct full_sample *full, uint8_t bytes[SAMPLE_MAX_INSN]);

enum { COMM_BUFFER_SIZE = 16 };

/* The thread's name, or else ":TID" in BUFFER. */
const char *sample_comm(const struct full_sample *full, char buffer[COMM_BUFFER_SIZE]);
