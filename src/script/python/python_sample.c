#include "script/python/python_sample.h"

#include "model/memory/data_source.h"
#include "script/fields/format_hardware_trace.h"
#include "script/fields/format_values.h"
#include "script/fields/stack_judge.h"

static void set_number(const struct python_host *host, struct value *into, const char *key,
                       uint64_t number)
{
    host->python->set(into, key, host->python->natural(number));
}

static void set_string(const struct python_host *host, struct value *into, const char *key,
                       const char *string)
{
    host->python->set(into, key, python_string(host, string));
}

static struct value *frame(struct python_host *host, const struct place *place, const char *name,
                           struct source_line line)
{
    const struct interpreter *python = host->python;
    struct value *node = python->dictionary();
    set_number(host, node, "ip", place->at.address);
    if (place->symbol) {
        struct value *symbol = python->dictionary();
        set_number(host, symbol, "start", place->symbol->start);
        set_number(host, symbol, "end", place->symbol->start + place->symbol->size);
        set_number(host, symbol, "binding", place->symbol->binding);
        set_string(host, symbol, "name", name);
        python->set(node, "sym", symbol);
        set_number(host, node, "sym_off", place->at.offset - place->symbol->start);
    }
    if (line.file) {
        place_append_line(place, line, false, &host->scratch);
        python->set(node, "sym_srcline", python_scratch(host));
    }
    if (place->at.object)
        set_string(host, node, "dso", place_object_name(place));
    return node;
}

static struct source_line line_of(const struct place *place, struct stack_entry entry)
{
    return entry.inferred == INFERRED_FUNCTION ? (struct source_line){0} : place_line(place);
}

static struct value *rewritten_callchain(struct python_host *host, struct value *chain)
{
    struct shown_stack stack = stack_judge_rewrite(host->rewriter, host->full, true);
    for (const struct shown_frame *shown = stack.frames; shown < stack.frames + stack.count;
         shown++) {
        struct stack_entry entry = shown->entry;
        struct place place = place_at(host->full, entry.cpumode, entry.address, entry.is_return);
        struct inline_frame inlines[MAX_INLINE_DEPTH];
        struct source_line line = line_of(&place, entry);
        if (shown->level && place_inlines(&place, inlines) >= shown->level)
            line = inlines[shown->level - 1].call_site;
        host->python->append(chain, frame(host, &place, shown->name, line));
    }
    return chain;
}

struct value *python_callchain(struct python_host *host)
{
    struct value *chain = host->python->list();
    if (host->request.stacks.hidden || !event_has_stacks(host->full->sample->event))
        return chain;
    if (host->rewriter)
        return rewritten_callchain(host, chain);
    struct sample_stack stack = sample_stack_read(host->stacks, host->full, &host->request.stacks);
    for (size_t i = 0; i < stack.count; i++) {
        struct stack_entry entry = sample_stack_entry(&stack, i);
        struct place place = place_at(host->full, entry.cpumode, entry.address, entry.is_return);
        if (i + 1 < stack.count && stack.entries[i + 1].is_return)
            place_name_by_caller(&place, host->full, stack.entries[i + 1].address);
        struct inline_frame inlines[MAX_INLINE_DEPTH];
        size_t count = stack.with_inlines && entry.inferred != INFERRED_FUNCTION
                           ? place_inlines(&place, inlines)
                           : 0;
        struct source_line line = line_of(&place, entry);
        for (size_t depth = 0; depth < count; depth++) {
            host->python->append(chain, frame(host, &place, inlines[depth].name, line));
            line = inlines[depth].call_site;
        }
        host->python->append(chain, frame(host, &place, place_symbol_name(&place), line));
    }
    return chain;
}

static struct value *symbol_and_offset(struct python_host *host, const struct place *place)
{
    text_append(&host->scratch, place_symbol_name(place) ?: "[unknown]");
    place_append_symbol_offset(place, &host->scratch);
    return python_scratch(host);
}

static void set_branches(struct python_host *host, struct value *into)
{
    const struct interpreter *python = host->python;
    struct value *by_number = python->list(), *by_name = python->list();
    for (uint32_t i = 0; i < host->full->sample->branch_count; i++) {
        const struct branch_entry *branch = &host->full->sample->branches[i];
        struct place from = place_anywhere(host->full, branch->from);
        struct place to = place_anywhere(host->full, branch->to);
        struct value *entry = python->dictionary();
        set_number(host, entry, "from", branch->from);
        set_number(host, entry, "to", branch->to);
        python->set(entry, "mispred", python->boolean(branch_mispredicted(branch)));
        python->set(entry, "predicted", python->boolean(branch_predicted(branch)));
        python->set(entry, "in_tx", python->boolean(branch_in_tx(branch)));
        python->set(entry, "abort", python->boolean(branch_aborted(branch)));
        set_number(host, entry, "cycles", branch_cycles(branch));
        set_string(host, entry, "from_dsoname", place_object_name(&from));
        set_string(host, entry, "to_dsoname", place_object_name(&to));
        python->append(by_number, entry);

        entry = python->dictionary();
        python->set(entry, "from", symbol_and_offset(host, &from));
        python->set(entry, "to", symbol_and_offset(host, &to));
        set_string(host, entry, "pred",
                   branch_mispredicted(branch) ? "M"
                   : branch_predicted(branch)  ? "P"
                                               : "-");
        set_string(host, entry, "in_tx", branch_in_tx(branch) ? "X" : "-");
        set_string(host, entry, "abort", branch_aborted(branch) ? "A" : "-");
        python->append(by_name, entry);
    }
    python->set(into, "brstack", by_number);
    python->set(into, "brstacksym", by_name);
}

/* The same keys serve `ip` and, with a prefix, `addr`. */
static void set_place(struct python_host *host, struct value *into, bool is_addr,
                      const struct place *place)
{
#define KEY(name) (is_addr ? "addr_" name : name)
    if (place->at.object) {
        char id[BUILD_ID_TEXT_SIZE];
        set_string(host, into, KEY("dso"), place_object_name(place));
        set_string(host, into, KEY("dso_bid"),
                   build_id_format(&object_status(place->at.object)->build_id, id));
        set_number(host, into, KEY("dso_map_start"), place->at.mapping->start);
        set_number(host, into, KEY("dso_map_end"), place->at.mapping->end);
        set_number(host, into, KEY("map_pgoff"),
                   place->at.mapping->absolute ? 0 : place->at.mapping->file_offset);
    }
    if (place->symbol) {
        set_string(host, into, KEY("symbol"), place_symbol_name(place));
        set_number(host, into, KEY("symoff"), place->at.offset - place->symbol->start);
    }
#undef KEY
}

static void set_counters(const struct python_host *host, struct value *into)
{
    const struct interpreter *python = host->python;
    const struct sample_read *read = &host->full->sample->read;
    uint64_t format = host->full->sample->event->attr.read_format;
    if (format & READ_TIME_ENABLED)
        set_number(host, into, "time_enabled", read->time_enabled);
    if (format & READ_TIME_RUNNING)
        set_number(host, into, "time_running", read->time_running);
    struct value *values = python->list();
    for (uint32_t i = 0; i < (format & READ_GROUP ? read->count : 1); i++) {
        struct read_value value =
            i < read->count ? sample_read_value(read, i) : (struct read_value){0};
        struct value *entry =
            PYTHON_LIST(host, python->natural(value.id), python->natural(value.value));
        if (format & READ_LOST)
            python->append(entry, python->natural(value.lost));
        python->append(values, python->tuple(entry));
    }
    python->set(into, "values", values);
}

static struct value *recorded_fields(struct python_host *host)
{
    const struct interpreter *python = host->python;
    const struct sample *sample = host->full->sample;
    struct value *fields = python->dictionary();
    set_number(host, fields, "id", sample->id);
    set_number(host, fields, "stream_id", sample->stream_id);
    python->set(fields, "pid", python->integer(sample->pid));
    python->set(fields, "tid", python->integer(sample->tid));
    set_number(host, fields, "cpu", (uint32_t)sample->cpu);
    set_number(host, fields, "ip", sample->ip);
    set_number(host, fields, "time", sample->time);
    set_number(host, fields, "period", sample->period);
    set_number(host, fields, "phys_addr", sample->phys_addr);
    set_number(host, fields, "addr", sample->addr);
    set_counters(host, fields);
    set_number(host, fields, "weight", sample->weight);
    set_number(host, fields, "ins_lat", sample->weight2);
    set_number(host, fields, "transaction", sample->transaction);
    set_number(host, fields, "datasrc", sample_data_source(sample));
    data_source_describe(sample_data_source(sample), &host->scratch);
    python->set(fields, "datasrc_decode", python_scratch(host));
    set_number(host, fields, "cpumode", sample->cpumode);
    if (event_names_addr(sample->event)) {
        struct place place = place_anywhere(host->full, sample->addr);
        python->set(fields, "addr_correlates_sym", python->boolean(true));
        set_place(host, fields, true, &place);
    }
    if (sample->flags) {
        spell_branch_flags(sample->flags, &host->scratch);
        python->set(fields, "flags", python_scratch(host));
        describe_branch_flags(sample->flags, &host->scratch);
        python->set(fields, "flags_disp", python_scratch(host));
    }
    if (sample->insn_count && sample->cycle_count) {
        set_number(host, fields, "insn_cnt", sample->insn_count);
        set_number(host, fields, "cyc_cnt", sample->cycle_count);
    }
    return fields;
}

struct value *python_sample(struct python_host *host, struct value *callchain)
{
    const struct interpreter *python = host->python;
    const struct sample *sample = host->full->sample;
    struct place place = place_of_ip(host->full);
    char comm[COMM_BUFFER_SIZE];
    struct value *whole = python->dictionary();
    set_string(host, whole, "ev_name", sample->event->name);
    python->set(whole, "attr",
                python->bytes(sample->event->native_attr, sample->event->native_attr_size));
    python->set(whole, "sample", recorded_fields(host));
    python->set(whole, "raw_buf", python->bytes(sample->raw, sample->raw_size));
    set_string(host, whole, "comm", sample_comm(host->full, comm));
    set_place(host, whole, false, &place);
    python->set(whole, "callchain", callchain);
    set_branches(host, whole);
    describe_registers(host->full->input->arch, &sample->intr_regs, &host->scratch);
    python->set(whole, "iregs", python_scratch(host));
    describe_registers(host->full->input->arch, &sample->user_regs, &host->scratch);
    python->set(whole, "uregs", python_scratch(host));
    return whole;
}
