/* A row by source line or by address can span several functions, and many frames. This finds the
 * one that stands for it, the same in every run. Private to the model. Zeroed is empty. */
#pragma once

#include "model/rows/hists.h"

/* Self decides first. */
struct frame_weight {
    uint64_t self, passing;
};

struct pair_weights {
    struct intern_table pairs; /* a row above, and a frame or function below */
    VEC(struct frame_weight) weights;
};

/* Most rows have one frame, which is kept without hashing. */
struct only_frame {
    struct frame_weight weight;
    frame_id frame; /* NO_ID if it has none, or several */
    bool has_several;
};

struct row_frames {
    VEC(struct only_frame) by_row;
    struct pair_weights of_several;
};

void row_frames_add(struct row_frames *frames, uint32_t row, frame_id frame,
                    struct frame_weight weight);
/* Sets the frame of each of the entries that has any. */
void row_frames_choose(const struct row_frames *frames, struct hists *hists);
void row_frames_deinit(struct row_frames *frames);
