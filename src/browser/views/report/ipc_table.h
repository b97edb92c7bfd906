/* The IPC of every function that has timed branches, for the Report view's column. */
#pragma once

#include "model/filter/selection.h"

struct function_ipc {
    double ipc, coverage; /* the latter in percent */
};

struct ipc_table;

/* NULL if cancelled. */
struct ipc_table *ipc_table_create(const struct selection *selection, struct series series,
                                   struct job *job);
void ipc_table_destroy(struct ipc_table *table);
/* NULL if FUNCTION has none. */
const struct function_ipc *ipc_table_find(const struct ipc_table *table, function_id function);
