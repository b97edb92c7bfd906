/* Has each JVM that the command starts load our agent, through the socket on which HotSpot takes
 * such requests. An agent among its options would stop a JVM that cannot read it, or that writes a
 * class-data archive; asked in this way, a JVM only declines. Zeroed is empty. */
#pragma once

#include "record/runtimes/runtime_processes.h"

struct jvm_attachment {
    pid_t pid;
    int connection; /* that awaits its answer, or -1 */
    uint64_t since, due;
};

struct jvm_attachments {
    VEC(struct jvm_attachment) waiting;
};

void jvm_attach_begin(struct jvm_attachments *attachments, pid_t pid);
/* Asks those that are due, until each has mapped its dump. Never waits. Returns when to call again.
 */
uint64_t jvm_attach_tend(struct jvm_attachments *attachments, struct runtime_processes *processes,
                         const char *agents_folder);
/* Waits a little for those that are loading it, so that no dump appears after we have gathered. */
void jvm_attach_finish(struct jvm_attachments *attachments);
