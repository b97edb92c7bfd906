/* Where HotSpot keeps a method's bytecodes. An interpreted frame points into them, which names it.
 */
#pragma once

#include "jvmti_api.h"

#include <stdbool.h>

/* False if this JVM does not tell. */
bool bytecodes_init(java_tool tool);
/* 0 if it is not known. */
uint64_t bytecodes_of(java_method method);
