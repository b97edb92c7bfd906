#include "model/rows/branch_rows.h"

#include "model/branch/branches.h"
#include "model/rows/hists_storage.h"

void branch_rows_add(struct hists *hists, struct job *job)
{
    bool of_blocks = hists_key_index(hists, block_key) >= 0;
    for (size_t series = 0; series < hists->request.series_count; series++) {
        struct branches *branches =
            branches_create(hists->selection, hists->request.series[series], job);
        if (!branches)
            return;
        struct cost total = {0, 0};
        for (size_t i = 0; i < branches->edge_count; i++) {
            const struct branch_edge *edge = &branches->edges[i];
            struct cost cost = {edge->count * (of_blocks ? edge->cycles : 1), edge->count};
            struct key_input input = {&hists->profile->contexts[edge->context],
                                      of_blocks ? edge->from : edge->to,
                                      NO_ID,
                                      NO_ID,
                                      NULL,
                                      edge};
            cost_add(&total, cost);
            if (!of_blocks || (edge->block_start != NO_ID && edge->cycles))
                hists_add(hists, series, &input, cost);
        }
        hists->relative_totals[series] = total;
        struct cost rest = branches->unselected;
        cost_add(&total, (struct cost){of_blocks ? rest.period : rest.samples, rest.samples});
        hists->totals[series] = total;
        branches_destroy(branches);
    }
}
