/* A report's rows or the single samples, as CSV or JSON Lines. */
#pragma once

#include "print/export/export.h"

extern const struct table_syntax csv_syntax, jsonl_syntax;

void export_rows(const struct table_syntax *syntax, const struct export_request *request,
                 FILE *stream);
void export_samples(const struct table_syntax *syntax, const struct export_request *request,
                    FILE *stream);
