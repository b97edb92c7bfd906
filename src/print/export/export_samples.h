/* A table with a line for each sample, in time order. */
#pragma once

#include "print/export/export.h"
#include "print/export/table_writer.h"

void export_samples(const struct table_syntax *syntax, const struct export_request *request,
                    FILE *stream);
