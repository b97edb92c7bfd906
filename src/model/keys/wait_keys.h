/* The sort keys of the derived events: a wait's state, its waker, and the call that it was in. */
#pragma once

#include "model/keys/sort_key.h"

/* Ended by a NULL name. The state's groups are of enum wait_state; the call's are function ids, or
 * NO_ID. */
extern const struct sort_key wait_keys[];
extern const struct sort_key *const state_key, *const wait_call_key, *const waker_key;
