#include "script/dlfilter/dlfilter_mask.h"

#include "model/profile/recall.h"
#include "model/rows/sample_list.h"

enum { PROGRESS_STEP = 4096 };

static bool judge_all(struct dlfilter *plugin, const struct selection *filtered,
                      const struct sample_list *list, uint8_t *mask, struct job *job,
                      struct error *error)
{
    struct recall recall;
    recall_init(&recall, filtered->profile);
    job_begin_stage(job, "Running the plugin", list->count);
    bool fine = true;
    for (size_t i = 0; fine && i < list->count; i++) {
        sample_index index = list->samples[i];
        bool kept = selection_has_sample(filtered, index);
        struct full_sample full;
        if (job_cancelled(job))
            fine = error_set(error, "cancelled");
        else if (!recall_sample(&recall, index, &full))
            fine = error_set(error, "%s changed while it was read", full.input->name);
        else
            fine = dlfilter_judge(plugin, &full, &kept, error);
        mask[index] = kept;
        if (i % PROGRESS_STEP == PROGRESS_STEP - 1)
            job_advance(job, PROGRESS_STEP);
    }
    recall_deinit(&recall);
    return fine;
}

uint8_t *dlfilter_mask(struct profile *profile, const struct filters *filters,
                       const struct dlfilter_request *request, struct job *job, struct error *error)
{
    struct dlfilter *plugin = dlfilter_start(request, error);
    if (!plugin)
        return NULL;
    struct selection *all = selection_create(profile, &(struct selection_request){0}, job);
    struct selection *filtered =
        selection_create(profile, &(struct selection_request){.filters = filters}, job);
    struct sample_list list = {0};
    uint8_t *mask = NEW(uint8_t, profile->samples.count);
    bool fine =
        all && filtered &&
        sample_list_init(&list, all, (struct series){NO_ID, NO_ID}, &(struct sample_match){0}, job);
    fine =
        fine ? judge_all(plugin, filtered, &list, mask, job, error) : error_set(error, "cancelled");
    fine = dlfilter_stop(plugin, fine ? error : NULL);
    sample_list_deinit(&list);
    if (all)
        selection_destroy(all);
    if (filtered)
        selection_destroy(filtered);
    if (fine)
        return mask;
    free(mask);
    return NULL;
}
