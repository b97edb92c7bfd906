/* Command lines in perf's forms, read by table. A row names a flag, the field that it sets and the
 * function that reads its value; the same rows yield --help, the manual page, the completions, the
 * meaning of configuration lines and the command line that gives the same values again. Nothing
 * here prints, exits or keeps state. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

#include <stddef.h>

/* Reads VALUE into FIELD. A switch gets "yes", or "no" for its --no- form. VALUE lasts until the
 * command ends. On failure, say only what is wrong with it: the caller adds the flag or line. */
typedef bool option_parser(void *field, const char *value, struct error *error);

/* Appends FIELD to the empty OUT, as its parser takes it. False if no value says that. */
typedef bool option_printer(const void *field, struct text *out);

/* A table ends with a row that has no parser. */
struct option_spec {
    const char *name;  /* without dashes; NULL in a row that only configuration can set */
    char letter;       /* or 0 */
    const char *value; /* the value's name in help, such as "FILE"; NULL for a switch */
    const char *help;  /* no capital, no full stop; NULL hides the row */
    option_parser *parse;
    size_t offset;             /* of the field; 0 gives the parser the whole structure */
    const char *implied;       /* makes the value optional (--name[=VALUE]) and stands in for it */
    bool detached;             /* an optional value may also be the next word, as after -g */
    const char *negated;       /* gives a flag with a value a --no- form, and is its value then */
    const char *config;        /* the name in ~/.perfconfig, such as "report.children" */
    const char *const *values; /* the NULL-ended words that the value is made of, for help */
    /* The same where they come from another table: appends each, followed by a space. */
    void (*list_values)(struct text *out);
    option_printer *print; /* for a parser that this header does not declare */
    bool is_unsaid;        /* it does not change the answer, so option_say leaves it out */
};

/* In a row, after the help: `OPTION_FIELD(option_bool, struct diff_options, stdio)`. */
#define OPTION_FIELD(parser, type, field) .parse = (parser), .offset = offsetof(type, field)

enum choice { CHOICE_UNSET, CHOICE_NO, CHOICE_YES };

static inline bool choice_or(enum choice choice, bool otherwise)
{
    return choice == CHOICE_UNSET ? otherwise : choice == CHOICE_YES;
}

typedef VEC(const char *) word_list;

option_parser option_bool;     /* bool */
option_parser option_not;      /* bool, set to the opposite */
option_parser option_choice;   /* enum choice */
option_parser option_string;   /* const char * */
option_parser option_words;    /* word_list, one word for each use; the owner calls vec_deinit */
option_parser option_unsigned; /* unsigned */
option_parser option_percent;  /* double, 0 to 100, with or without % */
option_parser option_positive; /* unsigned, from 1 up */
option_parser option_duration; /* uint64_t nanoseconds, above 0, from 100ms or the like */
option_parser option_relative; /* bool, from one of percentage_bases */
option_parser option_opposite_choice; /* enum choice: --stdio against --tui */

option_printer option_print_string, option_print_percent;

extern const char *const percentage_bases[];

/* Whether ROW has the same value in the structures A and B, as far as it can be printed. */
bool option_is_same(const struct option_spec *row, const void *a, const void *b);
/* Appends the flag that gives ROW its value in TARGET, unless it has that value anyway: both in
 * PLAIN, which has the defaults, and in CONFIGURED, which has the user's. */
void option_say(const struct option_spec *row, const void *target, const void *plain,
                const void *configured, struct text *command);

/* Appends the words that ROW's value is made of, each followed by a space. False if it lists none.
 */
bool option_list_values(const struct option_spec *row, struct text *out);

/* For parsers: VALUE's place in the NULL-ended NAMES, in any letter case, or -1. */
int option_pick(const char *const *names, const char *value, struct error *error);

/* A table, and the structure that its offsets point into. */
struct option_group {
    const char *title;
    const struct option_spec *rows;
    void *target;
};

struct option_set {
    /* Where two groups have the same name or letter, the earlier one has it. */
    VEC(struct option_group) groups;
    /* perf's flags that we lack, to be refused by name: "D,dump-raw-trace stitch-lbr". Or NULL. */
    const char *refused;
    bool stop_at_operand; /* the first operand ends the options */
    bool pass_unknown;    /* whatever is no flag of ours, `--` included, joins the operands */
};

/* Reads the NULL-ended WORDS, appending those that are not options to OPERANDS. */
bool options_parse(const struct option_set *set, const char *const *words, word_list *operands,
                   struct error *error);

/* Whether ROW, or else its letter, can be reached on a command line. */
bool options_own_name(const struct option_set *set, const struct option_spec *row);
bool options_own_letter(const struct option_set *set, const struct option_spec *row);
