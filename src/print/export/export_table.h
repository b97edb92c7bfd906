/* A report's rows as a table. */
#pragma once

#include "print/export/export.h"
#include "print/export/table_writer.h"

void export_rows(const struct table_syntax *syntax, const struct export_request *request,
                 FILE *stream);
