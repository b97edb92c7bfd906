/* Folded stacks name functions, but not their objects. Beside an input that does, such a function
 * is the one of the same name there. */
#pragma once

#include "model/profile/profile.h"

/* For the builder's second stage. Of several namesakes, the one with the most Self is taken. */
void profile_house_functions(struct profile *profile);
