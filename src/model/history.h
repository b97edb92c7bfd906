/* What each thread or process number stood for over time. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"
#include "model/space.h"
#include "perfdata/moment.h"

struct version {
    struct moment since;
    union {
        struct {
            const struct space *space;
            struct space_stamp stamp;
        };
        struct {
            const char *comm, *report_comm;
            int32_t pid, parent_tid;
        };
    };
};

struct versions {
    VEC(struct version) list;
};

struct history {
    struct intern_table numbers;
    VEC(struct versions) by_number;
};

/* A version that claims to be older than the latest one takes effect with it. */
void history_add(struct history *history, int32_t number, struct version version);
/* NULL if there is none. */
struct version *history_latest(const struct history *history, int32_t number);
/* The version in force at MOMENT, or NULL. Narrows [*SINCE, *UNTIL) to where that stays so. */
const struct version *history_at(const struct history *history, int32_t number,
                                 struct moment moment, struct moment *since, struct moment *until);
const struct version *history_first(const struct history *history, int32_t number);
void history_deinit(struct history *history);
