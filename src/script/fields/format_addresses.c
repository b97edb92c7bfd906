#include "script/fields/format_addresses.h"

#include "base/escape.h"
#include "script/fields/stack_judge.h"
#include "script/records/branch_flags.h"

enum { INDENT_PER_CALL = 4, MAX_CALL_INDENT = 4096 };

static unsigned style_of(const struct sample_line *line)
{
    const struct format_options *options = &line->formatter->options;
    return frame_style_of(line->fields, options->full_source_path) |
           (options->pad_objects ? PADDED_OBJECT : 0) |
           (options->kernel_paths ? SHOW_KERNEL_PATH : 0);
}

const struct frame_text *append_address(const struct sample_line *line, uint64_t address,
                                        unsigned style)
{
    struct frame_texts *frames = &line->formatter->frames;
    const struct frame_text *frame =
        frame_texts_find(frames, line->full, line->sample->cpumode, address, style);
    frame_text_append(frames, frame, line->out);
    return frame;
}

/* Without a stack, only the frame that has taken the sampled one's place. */
static struct sample_stack append_rewritten(const struct sample_line *line, unsigned style)
{
    struct formatter *formatter = line->formatter;
    struct shown_stack stack =
        stack_judge_rewrite(formatter->rewriter, line->full, line->with_stack);
    style |= ONE_LEVEL | (stack.whole.with_inlines ? SHOW_INLINES : 0);
    for (size_t i = 0; i < (line->with_stack ? stack.count : 1) && !line_is_full(line); i++) {
        const struct shown_frame *frame = &stack.frames[i];
        unsigned own = frame_style_for(frame->entry, style) | (unsigned)frame->level << LEVEL_SHIFT;
        frame_text_append(&formatter->frames,
                          frame_texts_find_as(&formatter->frames, line->full, frame->entry.cpumode,
                                              frame->entry.address, own, frame->name),
                          line->out);
    }
    return stack.whole;
}

static struct object *outermost_object(const struct full_sample *full,
                                       const struct sample_stack *stack)
{
    struct object *object = NULL;
    for (size_t i = stack->count; !object && i--;) {
        struct stack_entry entry = stack->entries[i];
        object = thread_locate(&full->thread, entry.cpumode, entry.address, entry.is_return,
                               full->sample->time)
                     .object;
    }
    return object;
}

/* Returns the sampled address's text. */
static const struct frame_text *append_stack(const struct sample_line *line)
{
    struct formatter *formatter = line->formatter;
    unsigned style = style_of(line) | SHOW_NUMBER | AS_STACK_LINE;
    struct sample_stack stack;
    if (formatter->rewriter) {
        stack = append_rewritten(line, style);
        formatter->health.outermost = outermost_object(line->full, &stack);
    } else {
        stack_texts_prefetch(&formatter->stack_texts, line->full->sample);
        stack = sample_stack_read(formatter->stacks, line->full, &formatter->options.stacks);
        style |= stack.with_inlines ? SHOW_INLINES : 0;
        formatter->health.outermost = stack_texts_append(
            &formatter->stack_texts, &formatter->frames, line->full, &stack, style, line->out);
    }
    formatter->health.stack_end = stack.end;
    formatter->health.dump_size = line->sample->event->attr.sample_stack_user;
    return stack_texts_sampled(&formatter->stack_texts, &formatter->frames, line->full, style);
}

/* Returns the sampled address's text. */
static const struct frame_text *append_leaf(const struct sample_line *line)
{
    unsigned style = style_of(line) | SHOW_NUMBER;
    if (!line->formatter->rewriter)
        return append_address(line, line->sample->ip, style);
    append_rewritten(line, style);
    return frame_texts_find(&line->formatter->frames, line->full, line->sample->cpumode,
                            line->sample->ip, style);
}

/* The kernel's part of the stack, and the cookie that stands for the rest. */
static void append_undeferred(const struct sample_line *line)
{
    struct sample sample = *line->sample;
    struct full_sample full = *line->full;
    struct sample_line part = *line;
    sample.deferred = false;
    part.sample = full.sample = &sample;
    part.full = &full;
    append_ip(&part);
    text_append_char(line->out, '\t');
    text_append_hex(line->out, sample.deferred_cookie, 16, ' ');
    text_printf(line->out, "%s%s\n", line->fields & FIELD(SYM) ? " (cookie)" : "",
                line->fields & FIELD(DSO) ? " ([unknown])" : "");
}

void append_ip(const struct sample_line *line)
{
    if (line->sample->deferred && line->with_stack && line->formatter->options.split_deferred) {
        append_undeferred(line);
        return;
    }
    text_append_char(line->out, line->with_stack ? '\n' : ' ');
    const struct frame_text *sampled = line->with_stack ? append_stack(line) : append_leaf(line);
    if (line->fields & FIELD(SYM)) {
        struct health_sample *health = &line->formatter->health;
        health->unnamed = sampled->is_named ? NULL : sampled->object;
        health->unmapped = !sampled->object;
        health->in_kernel = line->sample->cpumode == CPUMODE_KERNEL;
    }
}

void append_addr(const struct sample_line *line)
{
    if (event_names_addr(line->sample->event))
        append_address(line, line->sample->addr,
                       (style_of(line) & ~SHOW_LINE) | SHOW_NUMBER | FIND_ANYWHERE);
    else
        text_append_hex(line->out, line->sample->addr, 16, ' ');
}

/* The column's width follows the text in steps, so that what comes after it mostly lines up. */
static void pad_call(const struct sample_line *line, size_t length)
{
    enum { STEP = 32, SLACK = 52 };
    size_t *width = &line->formatter->call_width;
    if (length > *width || (length && length + SLACK < *width))
        *width = roundup(length + INDENT_PER_CALL, STEP);
    text_repeat(line->out, ' ', (long)(*width - length));
}

void append_call_indent(const struct sample_line *line)
{
    const struct sample *sample = line->sample;
    struct text *out = line->out;
    if ((line->fields & (FIELD(DSO) | FIELD(IP) | FIELD(ADDR))) == FIELD(DSO)) {
        append_address(line, sample->ip, AS_CALLER_OBJECT | (style_of(line) & PADDED_OBJECT));
        text_append_char(out, '\t');
    }
    size_t start = out->length;
    bool enters = sample->flags & (IP_FLAG_CALL | IP_FLAG_TRACE_BEGIN);
    bool leaves = sample->flags & (IP_FLAG_RETURN | IP_FLAG_TRACE_END);
    uint64_t address = enters ? sample->addr : leaves ? sample->ip : 0;
    if (address) {
        text_repeat(out, ' ', INDENT_PER_CALL * (long)MIN(sample->call_depth, MAX_CALL_INDENT));
        append_address(line, address, AS_CALLEE | (enters ? FIND_ANYWHERE : 0));
    }
    pad_call(line, escaped_width(text_string(out) + start, out->length - start));
}

static void append_branch_flags(const struct branch_entry *branch, struct text *out)
{
    text_append(out, branch_predicted(branch) ? "/P" : branch_mispredicted(branch) ? "/M" : "/-");
    text_append(out, branch_not_taken(branch) ? "N" : "");
    text_append(out, branch_in_tx(branch) ? "/X" : "/-");
    text_append(out, branch_aborted(branch) ? "/A/" : "/-/");
    text_append_decimal(out, branch_cycles(branch), 0, ' ');
    text_append_char(out, '/');
    text_append(out, branch_type_name(branch));
    text_append_char(out, '/');
    text_append(out, branch_speculation_name(branch) ?: "-");
    text_append_char(out, ' ');
}

static void append_branch_end(const struct sample_line *line, uint64_t address)
{
    unsigned style = style_of(line) & (SHOW_OBJECT | SHOW_OBJECT_OFFSET);
    if (line->fields & FIELD(BRSTACKSYM)) {
        style |= SHOW_SYMBOL | SHOW_SYMBOL_OFFSET;
    } else {
        uint64_t number = address;
        if (line->fields & FIELD(BRSTACKOFF)) {
            struct location at = place_anywhere(line->full, address).at;
            number = at.mapping ? mapping_offset(at.mapping, address) : address;
        }
        text_append(line->out, "0x");
        text_append_hex(line->out, number, 0, ' ');
    }
    if (style)
        append_address(line, address, style | FIND_ANYWHERE);
}

void append_branch_stack(const struct sample_line *line)
{
    for (uint32_t i = 0; i < line->sample->branch_count && !line_is_full(line); i++) {
        const struct branch_entry *branch = &line->sample->branches[i];
        if (!(line->fields & FIELD(BRSTACKSYM)))
            text_append_char(line->out, ' ');
        append_branch_end(line, branch->from);
        text_append_char(line->out, '/');
        append_branch_end(line, branch->to);
        append_branch_flags(branch, line->out);
    }
}
