/* A report's rows or the single samples, as CSV or JSON Lines. */
#pragma once

#include "print/export/export.h"
#include "print/export/table_writer.h"

void export_rows(const struct table_syntax *syntax, const struct export_request *request,
                 FILE *stream);
void export_samples(const struct table_syntax *syntax, const struct export_request *request,
                    FILE *stream);
