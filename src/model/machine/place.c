#include "model/machine/place.h"

#include "base/escape.h"
#include "symbols/objects/folded.h"

#include <elf.h>
#include <stdio.h>

enum { SOFTWARE_PAGE_FAULTS = 2, SOFTWARE_MINOR_FAULTS = 5, SOFTWARE_MAJOR_FAULTS = 6 };

struct place place_named(struct location at, uint8_t cpumode, bool is_return)
{
    return (struct place){at, at.object ? object_symbol_at(at.object, at.offset - is_return) : NULL,
                          cpumode, is_return};
}

struct place place_at(const struct full_sample *full, uint8_t cpumode, uint64_t address,
                      bool is_return)
{
    return place_named(
        thread_locate(&full->thread, cpumode, address, is_return, full->sample->time), cpumode,
        is_return);
}

void place_name_by_caller(struct place *place, const struct full_sample *full,
                          uint64_t return_address)
{
    if (!place->symbol || !place->symbol->may_be_folded)
        return;
    struct location caller =
        thread_locate(&full->thread, place->cpumode, return_address, true, full->sample->time);
    if (caller.object)
        place->symbol =
            object_folded_callee(place->at.object, place->symbol, caller.object, caller.offset)
                ?: place->symbol;
}

struct place place_anywhere(const struct full_sample *full, uint64_t address)
{
    uint8_t cpumode = full->sample->cpumode;
    struct location at =
        thread_locate_anywhere(&full->thread, &cpumode, address, full->sample->time);
    return place_named(at, cpumode, false);
}

bool event_is_branches(const struct event *event)
{
    return event->attr.type == EVENT_TYPE_HARDWARE && event->attr.config == HARDWARE_BRANCHES &&
           event->attr.sample_period == 1;
}

bool event_names_addr(const struct event *event)
{
    uint64_t config = event->attr.config;
    if (!event_has(event, SAMPLE_ADDR))
        return false;
    return event_is_branches(event) ||
           (event->attr.type == EVENT_TYPE_SOFTWARE &&
            (config == SOFTWARE_PAGE_FAULTS || config == SOFTWARE_MINOR_FAULTS ||
             config == SOFTWARE_MAJOR_FAULTS));
}

const char *place_symbol_name(const struct place *place)
{
    return place->symbol ? symbol_name(place->at.object, place->symbol) : NULL;
}

struct source_line place_line(const struct place *place)
{
    if (!place->at.object)
        return (struct source_line){0};
    return object_line_at(place->at.object, place->at.offset - place->is_return);
}

size_t place_inlines(const struct place *place, struct inline_frame frames[MAX_INLINE_DEPTH])
{
    if (!place->symbol)
        return 0;
    return object_inlines_at(place->at.object, place->at.offset - place->is_return, frames);
}

void place_append_symbol_offset(const struct place *place, struct text *out)
{
    if (place->symbol) {
        text_append(out, "+0x");
        text_append_hex(out, place->at.offset - place->symbol->start, 0, ' ');
    }
}

const char *place_object_name(const struct place *place)
{
    const struct object *object = place->at.object;
    if (!object)
        return "[unknown]";
    /* The path that this process mapped. Inherited JIT code goes by the process that named it. */
    if (place->at.mapping && object_kind(object) != OBJECT_JIT)
        object = place->at.mapping->object;
    /* perf knows a module by its path only through the table of build ids. */
    if (object_kind(object) == OBJECT_MODULE && !object_recorded_build_id(object).size)
        return object_short_name(object);
    return object_long_name(object);
}

void place_append_object(const struct place *place, bool with_offset, struct text *out)
{
    struct object *object = place->at.object;
    text_append_escaped(out, place_object_name(place));
    if (object && with_offset && !object_in_kernel(object)) {
        text_append(out, "+0x");
        text_append_hex(out, object_is_absolute(object) ? place->at.address : place->at.offset, 0,
                        ' ');
    }
}

void place_append_line(const struct place *place, struct source_line line, bool full_path,
                       struct text *out)
{
    struct object *object = place->at.object;
    if (line.file) {
        text_append_escaped(out, full_path ? line.file : basename(line.file));
        text_append_char(out, ':');
        text_append_decimal(out, line.line, 0, ' ');
    } else if (object && object_has_lines(object)) {
        text_append(out, "??:0");
    } else if (object) {
        text_append_escaped(out, object_short_name(object));
        text_append_char(out, '[');
        text_append_hex(out, object_offset_to_address(object, place->at.offset), 0, ' ');
        text_append_char(out, ']');
    }
}

struct place_code place_read_code(const struct place *place, uint8_t *buffer, size_t size)
{
    struct object *object = place->at.object;
    if (!object)
        return (struct place_code){0};
    struct object_format format = object_format(object);
    return (struct place_code){
        .arch = arch_by_elf(format.machine, format.is_64_bit ? ELFCLASS64 : ELFCLASS32),
        .big_endian = format.is_big_endian,
        .code = {buffer, object_read_code(object, place->at.offset, buffer, size),
                 place->at.address,
                 place->symbol && place->symbol->is_thumb ? CODE_THUMB : CODE_DEFAULT},
    };
}

unsigned sample_instruction(const struct full_sample *full, uint8_t bytes[SAMPLE_MAX_INSN])
{
    const struct sample *sample = full->sample;
    if (sample->insn_length || !sample->ip) {
        memcpy(bytes, sample->insn, SAMPLE_MAX_INSN);
        return sample->insn_length;
    }
    struct place place = place_of_ip(full);
    struct place_code read = place_read_code(&place, bytes, SAMPLE_MAX_INSN);
    return read.arch && read.code.size ? instruction_length(read.arch, read.big_endian, &read.code)
                                       : 0;
}

const char *sample_comm(const struct full_sample *full, char buffer[COMM_BUFFER_SIZE])
{
    if (full->thread.comm)
        return full->thread.comm;
    snprintf(buffer, COMM_BUFFER_SIZE, ":%d", full->thread.tid);
    return buffer;
}
