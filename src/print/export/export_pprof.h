/* pprof's profile.proto, compressed with gzip. Each event is a sample type, and the thread is told
 * by a sample's labels. */
#pragma once

#include "print/export/export.h"

void export_pprof(const struct export_request *request, FILE *stream);
