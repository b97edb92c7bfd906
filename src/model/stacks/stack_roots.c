#include "model/stacks/stack_roots.h"

#include "model/functions/functions.h"

const char *const stack_roots_names[] = {"none", "command", "process", "thread", NULL};

void stack_root_label(const struct profile *profile, enum stack_roots roots,
                      const struct context *context, struct text *out)
{
    const char *name = profile_string(profile, context->comm);
    if (roots == ROOTS_COMMAND) {
        text_append(out, name);
        return;
    }
    int32_t id = roots == ROOTS_PROCESS ? context->pid : context->tid;
    struct thread_state last = machine_thread(profile->inputs[context->input]->machine, -1, id,
                                              (struct moment){UINT64_MAX, 0});
    text_append(out, last.report_comm ?: name);
    if (!profile->options.compares_builds && id > 0)
        text_printf(out, " (%s %d)", roots == ROOTS_PROCESS ? "pid" : "tid", id);
}

frame_id *stack_root_frames(const struct selection *selection)
{
    struct profile *profile = selection->profile;
    if (selection->roots <= ROOTS_NONE)
        return NULL;
    frame_id *frames = NEW(frame_id, profile->context_count);
    struct text label = {0};
    for (context_id i = 0; i < profile->context_count; i++) {
        text_clear(&label);
        stack_root_label(profile, selection->roots, &profile->contexts[i], &label);
        frames[i] = profile_made_up_frame(profile, text_string(&label));
    }
    text_deinit(&label);
    return frames;
}
