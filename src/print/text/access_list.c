#include "print/text/access_list.h"

#include "base/escape.h"
#include "model/memory/data_address.h"
#include "model/memory/data_source.h"
#include "model/profile/parallelism.h"
#include "model/profile/recall.h"
#include "print/text/layout.h"

#include <inttypes.h>

static int by_moment(const void *left, const void *right, void *profile)
{
    sample_index a = *(const sample_index *)left, b = *(const sample_index *)right;
    return moment_compare(sample_moment(profile, a), sample_moment(profile, b)) ?: COMPARE(a, b);
}

static void append_access(const struct profile *profile, frame_id place,
                          const struct sample *sample, const struct access_list_style *style,
                          struct text *out)
{
    const char *gap = style->separator ?: " ";
    const struct frame *frame = profile_frame(profile, place);
    text_printf(out, "%d%s%d%s0x%" PRIx64 "%s0x%" PRIx64 "%s", sample->pid, gap, sample->tid, gap,
                sample->ip, gap, sample->addr, gap);
    if (style->physical)
        text_printf(out, "0x%016" PRIx64 "%s", sample->phys_addr, gap);
    if (style->page_size) {
        page_size_format(sample->data_page_size, out);
        text_append(out, gap);
    }
    text_printf(out, "%" PRIu64 "%s0x%" PRIx64 "%s", sample->weight, gap,
                sample_data_source(sample), gap);
    text_append_escaped(out, frame->object ? object_long_name(frame->object) : "???");
    text_append_char(out, ':');
    text_append_escaped(out,
                        function_full_name(profile_function(profile, frame->function)) ?: "???");
    text_append_char(out, '\n');
}

void print_access_list(FILE *out, const struct selection *selection,
                       const struct access_list_style *style)
{
    struct profile *profile = selection->profile;
    VEC(sample_index) samples = {0};
    for (sample_index i = 0; i < profile->samples.count; i++)
        if (selection_has_sample(selection, i) && !sample_context(profile, i)->cause)
            vec_push(&samples, i);
    if (samples.count)
        qsort_r(samples.items, samples.count, sizeof *samples.items, by_moment, profile);
    fprintf(out, "# PID, TID, IP, ADDR, %s%sLOCAL WEIGHT, DSRC, SYMBOL\n",
            style->physical ? "PHYS ADDR, " : "", style->page_size ? "DATA PAGE SIZE, " : "");
    struct recall recall;
    struct text line = {0};
    recall_init(&recall, profile);
    for (size_t i = 0; i < samples.count && !ferror(out); i++) {
        struct full_sample full;
        recall_sample(&recall, samples.items[i], &full);
        append_access(profile, sample_bucket(profile, samples.items[i])->frame, full.sample, style,
                      &line);
        layout_flush(&line, out);
    }
    recall_deinit(&recall);
    text_deinit(&line);
    vec_deinit(&samples);
}
