#include "browser/views/report/ipc_table.h"

#include "annotate/timing.h"

struct ipc_table {
    struct intern_table functions;
    VEC(struct function_ipc) values;
};

struct ipc_table *ipc_table_create(const struct selection *selection, struct series series,
                                   struct job *job)
{
    struct branches *branches = branches_create(selection, series, job);
    if (!branches)
        return NULL;
    struct ipc_table *table = NEW(struct ipc_table, 1);
    struct annotator annotator = {0};
    function_id measured = NO_ID;
    job_begin_stage(job, "Measuring IPC", branches->block_count);
    for (size_t i = 0; i < branches->block_count && !job_cancelled(job); i++) {
        const struct branch_block *block = &branches->blocks[i];
        struct function_ipc value;
        job_advance(job, 1);
        if (!block->timed || block->function == measured)
            continue;
        measured = block->function;
        if (function_ipc(&annotator, selection->profile, branches, measured, &value.ipc,
                         &value.coverage)) {
            intern_u64(&table->functions, measured);
            vec_push(&table->values, value);
        }
    }
    annotator_deinit(&annotator);
    branches_destroy(branches);
    if (!job_cancelled(job))
        return table;
    ipc_table_destroy(table);
    return NULL;
}

void ipc_table_destroy(struct ipc_table *table)
{
    if (!table)
        return;
    intern_deinit(&table->functions);
    vec_deinit(&table->values);
    free(table);
}

const struct function_ipc *ipc_table_find(const struct ipc_table *table, function_id function)
{
    uint32_t id = intern_find_u64(&table->functions, function);
    return id == NO_ID ? NULL : &table->values.items[id];
}
