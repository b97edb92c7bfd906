/* Whether a list of symbols can be that of the recorded kernel. perf maps the kernel from a
 * reference symbol up to _etext, or in later versions to _edata where kallsyms has that, so the
 * mapping's size is a fingerprint of the build that survives KASLR and the loss of the header. */
#pragma once

#include "symbols/objects/object_private.h"

/* The symbol that the recorded mapping starts at, or NULL. */
const struct symbol *kernel_reference_in(const struct symbol_table *list,
                                         const struct object *kernel);
/* Why LIST is another build's, for the caller to free, or NULL if nothing speaks against it. */
char *kernel_list_objection(const struct symbol_table *list, const struct object *kernel);
/* Whether the mapping alone shows that KERNEL is the running one. */
bool kernel_mapping_is_running(const struct object *kernel);
