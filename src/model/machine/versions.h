/* What each thread or process number stood for over time. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"
#include "model/machine/space.h"
#include "perfdata/moment.h"

#include <stdatomic.h>

struct version {
    struct moment since;
    union {
        struct {
            const struct space *space;
            const struct space *files; /* see thread_state.h */
            struct space_stamp stamp;
            const struct jit_process *jit;
            _Atomic(const struct mapping *) unlaid; /* until the spaces and `stamp` are built */
        };
        struct {
            const char *comm, *report_comm;
            int32_t pid, parent_tid;
        };
    };
};

struct version_list {
    VEC(struct version) list;
};

struct versions {
    struct intern_table numbers;
    VEC(struct version_list) by_number;
};

/* A version that claims to be older than the latest one takes effect with it. */
void versions_add(struct versions *versions, int32_t number, struct version version);
/* NULL if there is none. */
struct version *versions_latest(const struct versions *versions, int32_t number);
/* The version in force at MOMENT, or NULL. Narrows [*SINCE, *UNTIL) to where that stays so. */
const struct version *versions_at(const struct versions *versions, int32_t number,
                                  struct moment moment, struct moment *since, struct moment *until);
const struct version *versions_first(const struct versions *versions, int32_t number);
void versions_deinit(struct versions *versions);
