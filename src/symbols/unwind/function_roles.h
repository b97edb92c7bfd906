/* The functions of C libraries and of Go's runtime at which stacks do something unusual. */
#pragma once

#include "symbols/objects/object.h"

enum stack_role {
    ROLE_NONE,
    ROLE_ROOT,           /* nothing that is still running called it, whatever seems to follow */
    ROLE_STARTUP,        /* only start-up code lies beyond it */
    ROLE_MAIN,           /* the same holds for its caller */
    ROLE_SWITCHES_STACK, /* its callees run on one stack, and its callers lie on another */
    ROLE_INJECTED,       /* a signal handler made it look called by the interrupted code */
};

/* SYMBOL may be NULL. */
enum stack_role stack_role_of(const struct symbol *symbol);
