/* Tells the user's code from libraries: by the user's patterns, and else by object, source path and
 * package. One thread at a time may ask a judge. */
#pragma once

#include "model/owners/known_libraries.h"
#include "model/owners/written_code.h"

/* --own or --library. */
struct owner_rule {
    bool is_own;
    char *pattern;
};

/* The last that matches holds. */
typedef VEC(struct owner_rule) owner_rules;

owner_rules owner_rules_copy(const owner_rules *rules);
bool owner_rules_equal(const owner_rules *a, const owner_rules *b);
/* Appends a text that is equal where the rules are. */
void owner_rules_sign(const owner_rules *rules, struct text *out);
void owner_rules_deinit(owner_rules *rules);

enum evidence { BY_KIND, BY_OBJECT, BY_SOURCE, BY_NAME };

struct owner {
    enum library_rank rank;
    enum runtime_role role;
    enum runtime runtime;
    enum evidence evidence;
    const char *what;              /* such as "a system header"; may be NULL */
    const struct owner_rule *rule; /* the user's, if one decided */
};

/* Set the first two, and zero the rest. */
struct owner_judge {
    const owner_rules *rules;
    bool is_quick; /* it reads no debug information, and so misses some libraries */
    struct intern_table objects;
    VEC(struct object_facts) facts; /* by object */
    struct text file, name;
};

struct owner judge_owner(struct owner_judge *judge, const struct written_code *code);
void owner_judge_deinit(struct owner_judge *judge);

/* Appends the name of a library's row, such as "[libjvm.so]" or "[tokio]"; not escaped. */
void owner_label(const struct owner *owner, const struct written_code *code, struct text *out);
/* Appends "Library code: a system header", and to PROOF the path or name that says so. */
void owner_explain(const struct owner *owner, const struct written_code *code, struct text *verdict,
                   struct text *proof);
