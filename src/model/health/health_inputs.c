#include "model/health/health_inputs.h"

#include "model/health/health_absences.h"

static const struct {
    const char *label, *state, *remedy;
} damage_wordings[] = {
    [DAMAGE_CUT] = {"file incomplete", "incomplete",
                    "every whole record is shown; for the rest, copy the file again, or check that "
                    "the disk was not full"},
    [DAMAGE_UNFINISHED] = {"file incomplete", "incomplete",
                           "every whole record is shown; let perf finish, or stop it with Ctrl-C "
                           "and not with SIGKILL"},
    [DAMAGE_GARBAGE] = {"file incomplete", "incomplete",
                        "the records before the damage are shown; copy the file again"},
    [DAMAGE_MALFORMED] = {"file damaged", "damaged",
                          "all else is shown; copy the file again, or record again"},
};

static void add_damage(struct health *health, const struct recording *recording)
{
    vec_each (damage, &recording->damage) {
        const char *state = damage_wordings[damage->kind].state;
        char *problem = strstr(damage->sentence, state)
                            ? xasprintf("%s: %s", recording->name, damage->sentence)
                            : xasprintf("%s is %s: %s", recording->name, state, damage->sentence);
        health_add(health, &(struct health_finding){damage_wordings[damage->kind].label, problem,
                                                    damage_wordings[damage->kind].remedy,
                                                    .always_warn = true});
        free(problem);
    }
}

static void add_wrong_lines(struct health *health, const struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        const struct object_status *status = object_known_status(objects_at(objects, id));
        if (status && status->has_wrong_line)
            health_add(health,
                       &(struct health_finding){"wrong symbol line", status->reason,
                                                "the other lines are used; mend or remove that one",
                                                .always_warn = true});
    }
}

/* Where it costs a binary its names too, the tally has a finding with the share. */
static void add_stale_debug_files(struct health *health, const struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        const struct object *object = objects_at(objects, id);
        const struct object_status *status = object_known_status(object);
        const char *stale = object_stale_debug_file(object);
        if (!stale || !status || status->state != OBJECT_FINE)
            continue;
        char *problem = xasprintf("%s has no source lines because of a mismatch: %s",
                                  object_short_name(object), stale);
        health_add(health, &(struct health_finding){"debug file mismatch", problem,
                                                    "replace it with that of the build that ran",
                                                    .always_warn = true});
        free(problem);
    }
}

void health_add_inputs(struct health *health, struct input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_damage(health, inputs[i]->recording);
        add_wrong_lines(health, inputs[i]->objects);
        add_stale_debug_files(health, inputs[i]->objects);
        vec_each (source, &inputs[i]->sources)
            if ((*source)->diagnose)
                (*source)->diagnose(*source, health);
    }
    health_add_absences(health, inputs, count);
}
