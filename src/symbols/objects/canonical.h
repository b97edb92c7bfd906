/* One binary is one object, whatever its paths, containers and inputs. A recording makes an object
 * of each path that it maps. Of those that are the same binary, the one that was mapped first is
 * canonical: it alone loads tables, and frames point to it. The others are its aliases, which keep
 * their names and give more places to look for its files. Every call is thread-safe. */
#pragma once

#include "symbols/objects/objects.h"

/* Lets OBJECTS, which nothing has been asked of yet, share binaries with an EARLIER input and with
 * those joined to that one. Their memory is freed when the last of them is destroyed. */
void objects_join(struct objects *objects, struct objects *earlier);

/* The first call may look for files, but loads no tables. */
struct object *object_canonical(struct object *object);
/* The same if it has been asked for, or else NULL. */
struct object *object_known_canonical(const struct object *object);
/* What turns the object's offsets into the canonical one's. It is 0 but for a kernel or module,
 * which lies elsewhere after each boot. */
uint64_t object_shift(struct object *object);
/* From a canonical object, leads through its aliases to NULL. */
struct object *object_next_alias(const struct object *object);
