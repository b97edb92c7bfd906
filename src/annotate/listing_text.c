/* The words of a listing: labels, instructions, comments and source lines. */
#include "annotate/listing.h"
#include "base/escape.h"
#include "model/profile/metric.h"

/* Beyond this a line is generated data, which would be repeated above many instructions. */
enum { LONGEST_LINE = 500, TAB_WIDTH = 4 };

static void put(struct listing_writer *writer, enum listing_part part, const char *text)
{
    listing_flush(writer, PART_PLAIN);
    writer->write(writer->context, part, text, 0);
}

static int hex_digits(uint64_t number)
{
    return (64 - __builtin_clzll(number | 1) + 3) / 4;
}

static uint64_t label_base(const struct listing *listing)
{
    const struct annotate_options *options = listing->options;
    return options->full_addresses || options->raw_form ? 0 : listing->annotation->code.address;
}

void listing_append_location(const struct listing *listing, uint32_t source, uint32_t number,
                             struct text *out)
{
    const char *path = listing->annotation->sources.items[source].path;
    text_append_escaped(out, listing->options->full_paths ? path : basename(path));
    text_append_char(out, ':');
    text_append_decimal(out, number, 0, ' ');
}

void listing_append_source(const struct source_file *file, uint32_t number, bool indented,
                           struct text *out)
{
    const char *at = source_file_line(file, number) ?: "";
    const char *end = at + strnlen(at, LONGEST_LINE);
    while (end > at && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    while (!indented && at < end && (*at == ' ' || *at == '\t'))
        at++;
    for (size_t start = out->length; at < end;) {
        const char *tab = memchr(at, '\t', end - at);
        text_append_escaped_bytes(out, at, (tab ?: end) - at);
        if (!tab)
            break;
        size_t column = escaped_width(text_string(out) + start, out->length - start);
        text_repeat(out, ' ', TAB_WIDTH - column % TAB_WIDTH);
        at = tab + 1;
    }
}

void listing_write_bytes(const struct listing *listing, size_t index, struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    const struct instruction *instruction = annotation_instruction(annotation, index);
    const uint8_t *bytes =
        annotation->code.bytes + (instruction->address - annotation->code.address);
    listing_flush(writer, PART_PLAIN);
    for (unsigned i = 0; i < instruction->length; i++) {
        text_append_hex(&writer->piece, bytes[i], 2, '0');
        text_append_char(&writer->piece, ' ');
    }
    text_repeat(&writer->piece, ' ', 3L * (annotation->longest_instruction - instruction->length));
    listing_flush(writer, PART_ADDRESS);
}

static bool shows_offset(const struct listing *listing, size_t index)
{
    const struct annotate_options *options = listing->options;
    return !label_base(listing) || options->offsets == OFFSETS_EVERYWHERE ||
           (options->offsets == OFFSETS_AT_CALLS &&
            annotation_instruction(listing->annotation, index)->flow == FLOW_CALL);
}

void listing_write_label(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    const struct annotate_options *options = listing->options;
    struct text *piece = &writer->piece;
    if (listing->mode == LISTING_SOURCE) {
        if (row->kind == ROW_SOURCE && !options->hide_line_numbers)
            text_printf(piece, "%5u  ", row->number);
        listing_flush(writer, PART_LOCATION);
        return;
    }
    bool is_instruction = row->kind == ROW_INSTRUCTION;
    uint32_t sources = is_instruction ? annotation->instructions[row->instruction].jump_sources : 0;
    if (options->jump_sources && sources)
        text_printf(piece, "%3u ", sources);
    else if (options->jump_sources)
        text_append(piece, "    ");
    listing_flush(writer, PART_COMMENT);

    uint64_t base = label_base(listing);
    int width = hex_digits(annotation->code.address + annotation->code.bounds.size - 1 - base);
    if (sources || (is_instruction && shows_offset(listing, row->instruction))) {
        text_append_hex(piece, annotation_instruction(annotation, row->instruction)->address - base,
                        width, ' ');
        text_append(piece, ": ");
    } else {
        text_repeat(piece, ' ', width + 2);
    }
    listing_flush(writer, sources ? PART_LABEL : PART_ADDRESS);
}

static void open_comment(const struct listing *listing, bool *opened, struct listing_writer *writer)
{
    if (*opened) {
        text_append(&writer->piece, ", ");
        return;
    }
    listing_flush(writer, PART_PLAIN);
    text_printf(&writer->piece, "   %s ", arch_comment_mark(listing->annotation->code.arch));
    *opened = true;
}

/* Writes x86's "0x2e89(%rip)" as "energy(%rip)". False if the operands have no such part. */
static bool write_named_rip(const char *operands, const char *name, struct listing_writer *writer)
{
    const char *start = strstr(operands, "[rip"), *end;
    bool intel = start;
    if (intel) {
        start += strlen("[rip");
        end = start + strcspn(start, "]");
    } else {
        start = end = strstr(operands, "(%rip)");
        while (start && start > operands && !strchr(",:* ", start[-1]))
            start--;
    }
    if (!start)
        return false;
    text_append_bytes(&writer->piece, operands, start - operands);
    text_append(&writer->piece, intel ? "+" : "");
    put(writer, PART_SYMBOL, name);
    text_append(&writer->piece, end);
    return true;
}

static void append_address(uint64_t address, const char *name, struct text *out)
{
    text_append(out, name ? "" : "0x");
    text_append_hex(out, address, 0, '0');
    if (name)
        text_printf(out, " <%s>", name);
}

static void write_operands(const struct listing *listing, size_t index, bool raw, bool *commented,
                           struct listing_writer *writer)
{
    const struct instruction *instruction = annotation_instruction(listing->annotation, index);
    const struct annotated_instruction *annotated = &listing->annotation->instructions[index];
    const char *name = annotated->target_name;
    struct text *piece = &writer->piece;
    raw &= !annotated->is_unrelocated;
    if (!raw && name && write_named_rip(instruction->operands, name, writer))
        return;
    text_append(piece, instruction->operands);
    if (instruction->role == TARGET_PAGE) {
        append_address(instruction->target, NULL, piece);
        if (name) {
            open_comment(listing, commented, writer);
            text_printf(piece, "page of %s", name);
        }
    } else if (!instruction_ends_with_target(instruction)) {
        if (instruction->role != TARGET_NONE || name) {
            open_comment(listing, commented, writer);
            if (raw || !name)
                append_address(instruction->target, name, piece);
            else
                text_append(piece, name);
        }
    } else if (!raw && annotated->jump_to != NO_ID) {
        listing_flush(writer, PART_PLAIN);
        uint64_t target =
            annotated->is_unrelocated
                ? annotation_instruction(listing->annotation, annotated->jump_to)->address
                : instruction->target;
        text_append_hex(piece, target - label_base(listing), 0, '0');
        listing_flush(writer, PART_LABEL);
    } else if (!raw && name) {
        put(writer, PART_SYMBOL, name);
    } else {
        append_address(instruction->target, name, piece);
    }
}

static void write_remarks(const struct listing *listing, size_t index, bool *commented,
                          struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    const struct instruction_timing *timing =
        annotation->timing.instructions ? &annotation->timing.instructions[index] : NULL;
    const struct instruction *instruction = annotation_instruction(annotation, index);
    if (annotation->instructions[index].data_name) {
        open_comment(listing, commented, writer);
        text_append(&writer->piece, annotation->instructions[index].data_name);
    }
    if (timing && timing->runs && instruction->conditional) {
        open_comment(listing, commented, writer);
        text_printf(&writer->piece, "taken %.1f%%", percent_of(timing->taken, timing->runs));
    }
    if (timing && timing->taken && !annotation->timing.is_traced &&
        (instruction->conditional || timing->mispredicted)) {
        open_comment(listing, commented, writer);
        text_printf(&writer->piece, "mispredicted %.1f%%",
                    percent_of(timing->mispredicted, timing->runs));
    }
    const struct line_cost *cost = annotation_costs(annotation, index);
    if (listing->as_perf && cost->inclusive.samples > cost->self.samples) {
        open_comment(listing, commented, writer);
        text_printf(&writer->piece, "inclusive %.2f%%",
                    listing_percent(listing, 0, cost->inclusive, true));
    }
}

void listing_write_instruction(const struct listing *listing, size_t index, bool raw,
                               struct listing_writer *writer)
{
    static const enum listing_part parts[] = {[FLOW_NEXT] = PART_MNEMONIC,
                                              [FLOW_JUMP] = PART_JUMP,
                                              [FLOW_CALL] = PART_CALL,
                                              [FLOW_RETURN] = PART_CALL};
    const struct instruction *instruction = annotation_instruction(listing->annotation, index);
    put(writer, instruction->is_data ? PART_COMMENT : parts[instruction->flow],
        instruction->mnemonic);
    if (*instruction->operands || instruction->role != TARGET_NONE)
        text_repeat(&writer->piece, ' ',
                    listing->annotation->mnemonic_width + 1 - (long)strlen(instruction->mnemonic));
    bool commented = false;
    write_operands(listing, index, raw, &commented, writer);
    write_remarks(listing, index, &commented, writer);
    listing_flush(writer, commented ? PART_COMMENT : PART_PLAIN);
}

static const char *direction_mark(const struct annotation *annotation, size_t index)
{
    uint32_t jump_to = annotation->instructions[index].jump_to;
    enum flow flow = annotation_instruction(annotation, index)->flow;
    if (jump_to != NO_ID)
        return jump_to > index ? "↓ " : "↑ ";
    return flow == FLOW_NEXT ? "  " : flow == FLOW_RETURN ? "← " : "→ ";
}

static void write_origin(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    const struct source_file *file = annotation->sources.items[row->source].file;
    struct text *piece = &writer->piece;
    if (!listing->options->hide_line_numbers || !file->text) {
        listing_append_location(listing, row->source, row->number, piece);
        text_append(piece, "  ");
        listing_flush(writer, PART_LOCATION);
    }
    listing_append_source(file, row->number, false, piece);
    const char *gap = piece->length ? "   " : "";
    listing_flush(writer, PART_SOURCE);
    const struct origin *origin =
        &annotation->origins[annotation->instructions[row->instruction].origin];
    for (; origin->caller != NO_ID; gap = " ") {
        const char *owner = annotation->lines.items[origin->line].owner;
        origin = &annotation->origins[origin->caller];
        text_printf(piece, "%s(", gap);
        text_append_escaped(piece, owner ?: annotation->name);
        text_append(piece, ", inlined at ");
        const struct annotated_line *site = &annotation->lines.items[origin->line];
        listing_append_location(listing, site->source, site->number, piece);
        text_append_char(piece, ')');
    }
    listing_flush(writer, PART_INLINED);
}

static void write_section(const struct listing *listing, const struct listing_row *row,
                          struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    const char *owner = annotation->lines.items[row->line].owner;
    const struct used_source *source = &annotation->sources.items[row->source];
    text_append_escaped(&writer->piece, owner ?: annotation->name);
    listing_flush(writer, PART_SECTION);
    text_append(&writer->piece, owner ? ", inlined from " : " in ");
    text_append_escaped(&writer->piece, source->path);
    text_append(&writer->piece, source->file->text ? "" : " (not found)");
    listing_flush(writer, PART_LOCATION);
}

void listing_write_text(const struct listing *listing, const struct listing_row *row,
                        struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    switch (row->kind) {
    case ROW_INSTRUCTION:
        if (listing->options->bytes)
            listing_write_bytes(listing, row->instruction, writer);
        put(writer, PART_JUMP, direction_mark(annotation, row->instruction));
        listing_write_instruction(listing, row->instruction, listing->options->raw_form, writer);
        if (listing->options->locations && row->line != NO_ID) {
            text_append(&writer->piece, "   // ");
            listing_append_location(listing, row->source, row->number, &writer->piece);
            listing_flush(writer, PART_LOCATION);
        }
        break;
    case ROW_ORIGIN:
        write_origin(listing, row, writer);
        break;
    case ROW_SOURCE:
        listing_append_source(annotation->sources.items[row->source].file, row->number, true,
                              &writer->piece);
        listing_flush(writer, row->line == NO_ID ? PART_COMMENT : PART_PLAIN);
        break;
    case ROW_SECTION:
        write_section(listing, row, writer);
        break;
    case ROW_UNPLACED:
        put(writer, PART_COMMENT,
            listing->mode == LISTING_SOURCE
                ? "       (at no known line)"
                : "  (in one of the calls; the stack does not tell which)");
        break;
    case ROW_GAP:
        put(writer, PART_COMMENT, row->number ? "    …" : "");
        break;
    }
}
