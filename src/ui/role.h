/* Views say what a piece of text is, and the theme says how that looks. */
#pragma once

#include <stdbool.h>

/* X(enumerator, name in a theme file) */
#define EACH_ROLE(X)                                                                               \
    X(NORMAL, "normal")                                                                            \
    X(DIM, "dim")                                                                                  \
    X(STRONG, "strong")                                                                            \
    X(SELECTED, "selected")                                                                        \
    X(MARKED, "marked") /* tied to the selection, or selected in a pane without the focus */       \
    X(MATCH, "match")                                                                              \
    X(HEADING, "heading")                                                                          \
    X(SORTED_HEADING, "sorted-heading")                                                            \
    X(BORDER, "border")                                                                            \
    X(TAB_BAR, "tab-bar")                                                                          \
    X(ACTIVE_TAB, "active-tab")                                                                    \
    X(BREADCRUMB, "breadcrumb")                                                                    \
    X(KEY, "key")                                                                                  \
    X(GOOD, "good")                                                                                \
    X(WARNING, "warning")                                                                          \
    X(ERROR, "error")                                                                              \
    X(BAR, "bar")                                                                                  \
    X(TIMELINE, "timeline")                                                                        \
    X(TIME_RANGE, "time-range")                                                                    \
    X(RUNNING, "running") /* from here to CRITICAL_PATH: see role_is_shade */                      \
    X(QUEUED, "queued")                                                                            \
    X(DISK, "disk")                                                                                \
    X(SLEEPING, "sleeping")                                                                        \
    X(CRITICAL_PATH, "critical-path")                                                              \
    X(HEAT_COLD, "heat-cold")                                                                      \
    X(HEAT_WARM, "heat-warm")                                                                      \
    X(HEAT_HOT, "heat-hot")                                                                        \
    X(HEAT_HOTTEST, "heat-hottest")                                                                \
    X(SYMBOL, "symbol")                                                                            \
    X(KERNEL, "kernel")                                                                            \
    X(INLINED, "inlined")                                                                          \
    X(OBJECT, "object")                                                                            \
    X(ADDRESS, "address")                                                                          \
    X(MNEMONIC, "mnemonic")                                                                        \
    X(JUMP, "jump")                                                                                \
    X(CALL, "call")                                                                                \
    X(LABEL, "label")                                                                              \
    X(ARROW, "arrow")                                                                              \
    X(COMMENT, "comment")                                                                          \
    X(SOURCE, "source")                                                                            \
    X(LOCATION, "location")                                                                        \
    X(BETTER, "better")                                                                            \
    X(WORSE, "worse")                                                                              \
    X(NOISE, "noise")                                                                              \
    X(FLAME_1, "flame-1")                                                                          \
    X(FLAME_2, "flame-2")                                                                          \
    X(FLAME_3, "flame-3")                                                                          \
    X(FLAME_4, "flame-4")                                                                          \
    X(FLAME_5, "flame-5")                                                                          \
    X(FLAME_6, "flame-6")                                                                          \
    X(FLAME_KERNEL, "flame-kernel")                                                                \
    X(FLAME_PLAIN, "flame-plain")                                                                  \
    X(FLAME_MARKED, "flame-marked")                                                                \
    X(FLAME_BETTER, "flame-better")                                                                \
    X(FLAME_WORSE, "flame-worse")

#define ROLE_ENUMERATOR(id, name) ROLE_##id,
enum role { EACH_ROLE(ROLE_ENUMERATOR) ROLE_COUNT };
#undef ROLE_ENUMERATOR

/* The heat of a cost that is SHARE (0 to 1) of the whole. */
static inline enum role heat_role(double share)
{
    if (share >= 0.05)
        return share >= 0.2 ? ROLE_HEAT_HOTTEST : ROLE_HEAT_HOT;
    return share >= 0.005 ? ROLE_HEAT_WARM : ROLE_HEAT_COLD;
}

/* Whether its cells are told apart by how full they are, which a highlight would reverse. */
static inline bool role_is_shade(enum role role)
{
    return role == ROLE_TIMELINE || (role >= ROLE_RUNNING && role <= ROLE_CRITICAL_PATH);
}
