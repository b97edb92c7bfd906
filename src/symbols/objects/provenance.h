/* Judges, from inodes and times, whether the file now at a path is the one that was mapped. Only
 * positive evidence counts against a file: a faithful copy, another host's file, and a file on
 * overlayfs or btrfs (where stat reports another device than mmap records do) all pass. */
#pragma once

#include "symbols/objects/object_private.h"

bool provenance_same_inode(const struct object *object, const struct elf_file *file);
/* Why FILE cannot be what was mapped, or NULL. For objects without a build id. */
const char *provenance_objection(const struct object *object, const struct elf_file *file);
/* perf reads the header's build ids from the paths once the recording is over. True if ID thus
 * belongs to a file other than the one mapped, as when that lay in a container. */
bool provenance_taints_build_id(const struct object *object, const char *path,
                                const struct build_id *id);
/* The PID by which the object's process knows itself, which differs in a container. 0 unless the
 * process that has the recorded PID here is the recorded one, and still lives. */
int32_t provenance_living_pid(const struct object *object);
