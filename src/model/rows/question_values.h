/* How the values of the question's settings are read and printed, where base/options.h has no
 * function for their type. Each line says what its field is. */
#pragma once

#include "base/options.h"

option_parser option_chains;                               /* the question */
option_parser option_percent_limit;                        /* the question */
option_parser option_search_regex, option_search_text;     /* the question */
option_parser option_inverted;                             /* enum chain_order */
option_parser option_grouping, option_configured_grouping; /* enum event_grouping */
option_parser option_names, option_regex, option_quantum;  /* const char * */
option_parser option_ranking;                              /* enum contention_rank */
option_parser option_roots;                                /* enum stack_roots */
option_parser option_site_fields;                          /* unsigned */
option_parser option_comms;                                /* struct filters */

option_printer print_percent_limit, print_search_regex, print_search_text, print_inverted,
    print_grouping, print_names, print_ranking, print_roots, print_site_fields;

void list_chain_words(struct text *out);
void list_rankings(struct text *out);
