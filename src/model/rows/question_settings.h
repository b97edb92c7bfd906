/* The one table of the question's settings. A row is a flag, a line of the configuration, what a
 * key of the explorer sets, and a part of the command that `y` copies. The filters have a table of
 * their own. */
#pragma once

#include "model/rows/question.h"

/* The commands that take a setting. */
enum askers {
    ASKED_BY_REPORT = 1 << 0,
    ASKED_BY_DIFF = 1 << 1,
    ASKED_BY_EXPORT = 1 << 2,
    ASKED_BY_ANNOTATE = 1 << 3,
    ASKED_BY_C2C = 1 << 4,
};

struct question_setting {
    const char *topic; /* its heading in help; the rows of one lie together */
    unsigned askers;
    struct option_spec option; /* into a struct question */
};

/* Ended by a NULL topic. */
extern const struct question_setting question_settings[];

/* Whether all settings of the table are the same. */
bool question_settings_equal(const struct question *a, const struct question *b);
/* As --FLAG=VALUE would. FLAG must be in the table, and VALUE last as long as the question. */
bool question_set(struct question *question, const char *flag, const char *value,
                  struct error *error);
