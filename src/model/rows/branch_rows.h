/* Fills hists with the rows of branch mode, and sets their totals. Private to the model. */
#pragma once

#include "model/rows/hists.h"

/* It stops early if cancelled. */
void branch_rows_add(struct hists *hists, struct job *job);
