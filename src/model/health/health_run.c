#include "model/health/health_run.h"

#include "perfdata/side_folder.h"

/* From here on, copying a stack at each switch takes a tenth of a CPU. */
enum { BUSY_SWITCHES_PER_SECOND = 10000 };

static void add_failure(struct health *health, const struct side_folder *side)
{
    char *problem =
        side->fatal_signal
            ? xasprintf("the recorded command was ended by signal %u (%s)", side->fatal_signal,
                        strsignal((int)side->fatal_signal))
            : xasprintf("the recorded command failed with status %u", side->exit_status);
    health_add(health,
               &(struct health_finding){
                   "command failed", problem,
                   "it may not have done its usual work; see its messages, and record again",
                   .always_warn = true});
    free(problem);
}

static void add_costly_switches(struct health *health, const struct recording *recording)
{
    static const char name[] = "sched:sched_switch";
    double seconds = (double)(recording->last_time - recording->first_time) / 1e9;
    double switches = 0;
    vec_each (event, &recording->events)
        if (event_has(*event, SAMPLE_STACK_USER) && !strncmp((*event)->name, name, strlen(name)))
            switches += (double)(*event)->record_counts[RECORD_SAMPLE];
    if (seconds < 0.1 || switches <= BUSY_SWITCHES_PER_SECOND * seconds)
        return;
    char *problem = xasprintf("a stack was copied at each of %.0f switches a second, which slows "
                              "the program",
                              switches / seconds);
    health_add(health,
               &(struct health_finding){"costly recording", problem,
                                        "if it is built with frame pointers, record with --wall -g",
                                        .always_warn = true});
    free(problem);
}

static void add_run(struct health *health, const struct recording *recording)
{
    const struct side_folder *side = recording->side;
    if (side && (side->exit_status || side->fatal_signal))
        add_failure(health, side);
    for (const struct side_lack_wording *row = side_lack_wordings; side && row->label; row++)
        if (side->lacks & row->lack)
            health_add(health, &(struct health_finding){row->label, row->problem, row->remedy,
                                                        .always_warn = true});
    if (recording->side_trouble)
        health_add(health,
                   &(struct health_finding){"side folder unused", recording->side_trouble,
                                            "only command lines and the stacks of some waits are "
                                            "missing; copy the folder again, or remove it",
                                            .always_warn = true});
    add_costly_switches(health, recording);
}

void health_add_runs(struct health *health, struct input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (inputs[i]->recording)
            add_run(health, inputs[i]->recording);
}
