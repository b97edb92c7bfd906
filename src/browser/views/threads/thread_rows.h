/* How the rows of the Threads view look. */
#pragma once

#include "browser/kit/scene.h"
#include "model/time/thread_tree.h"
#include "ui/line.h"

struct thread_layout {
    int name_end; /* where the numbers start */
    int lane_x, lane_width;
    bool has_path, has_running;
};

struct thread_layout thread_layout_for(const struct scene *scene, int width);
void thread_format_heading(const struct thread_tree *tree, struct thread_layout layout,
                           struct line *out);
void thread_format_row(const struct thread_tree *tree, const struct thread_row *row,
                       struct thread_layout layout, struct line *out);
/* Its whole command line, or else its name and id; not escaped. */
void thread_append_title(const struct thread_tree *tree, const struct thread_row *row,
                         struct text *out);
/* Its ids, its start and its states. */
void thread_format_facts(const struct thread_tree *tree, const struct thread_row *row,
                         struct line *out);
