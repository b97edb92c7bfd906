/* Labels for different functions of one name. Each gets the least that tells it from the others:
 * `work(int)`, `Parser::next`, `step (reader.c)`, `operator() (main.cc:12)`, or at last `step #2`.
 */
#pragma once

#include "model/functions/bodies.h"

/* BODIES stand for their identities, and are in body_order. Sets LABELS to strings of the profile,
 * or to NULL for one whose name is already unlike the others'. */
void label_namesakes(struct profile *profile, struct body **bodies, size_t count,
                     const char **labels);
