/* The flags and configuration of listings, for every command that can show one. */
#pragma once

#include "annotate/options.h"
#include "base/options.h"

/* They fill a struct annotate_options. */
extern const struct option_spec annotate_rows[];

/* Switches that set an enum cost_unit. */
option_parser option_unit_samples, option_unit_period;
