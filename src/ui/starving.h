/* Queues whose tasks are cancelled when memory runs out, where others end the program. */
#pragma once

#include "ui/task.h"

void task_queue_allow_starving(struct task_queue *queue);
/* Whether such a task has been delivered since the last call. */
bool task_queue_take_starved(struct task_queue *queue);

#define STARVED_MESSAGE "Out of memory: narrow it with a filter, or raise `ulimit`"
