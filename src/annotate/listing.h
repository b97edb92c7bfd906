/* An annotation as rows of text, for the screen and for print alike. A row is written in pieces,
 * each with its part, so that the screen can colour it and print need not know how. */
#pragma once

#include "annotate/annotation.h"

enum row_kind {
    ROW_INSTRUCTION,
    ROW_ORIGIN,  /* in mixed mode, the line that the next instructions come from */
    ROW_SOURCE,  /* in source mode, one line of a file */
    ROW_SECTION, /* there, the name of the function that the next lines are in */
    ROW_GAP,
    ROW_UNPLACED, /* the cost that belongs to none of the other rows */
};

struct listing_row {
    enum row_kind kind;
    uint32_t instruction; /* itself or a neighbour; in source mode the line's hottest, or NO_ID */
    uint32_t line;        /* NO_ID for one that made no code */
    uint32_t source, number;
};

struct listing {
    const struct annotation *annotation;
    const struct annotate_options *options;
    enum listing_mode mode;
    bool as_perf;       /* only the columns that perf has: the cost of calls goes into comments */
    int room_for_costs; /* cells that a group's columns may grow to in all, to fit their names */
    VEC(struct listing_row) rows;
    uint32_t *row_of; /* by instruction: its own row, or in source mode its line's, or NO_ID */
};

/* Without line information, every mode is assembly. OPTIONS may change while the listing lives. */
void listing_init(struct listing *listing, const struct annotation *annotation,
                  const struct annotate_options *options, enum listing_mode mode);
void listing_deinit(struct listing *listing);

enum listing_part {
    PART_PLAIN,
    PART_COST,
    PART_TIMING,
    PART_LABEL,
    PART_ADDRESS,
    PART_MNEMONIC,
    PART_JUMP,
    PART_CALL,
    PART_SYMBOL,
    PART_COMMENT,
    PART_SOURCE,
    PART_LOCATION,
    PART_INLINED,
    PART_SECTION,
    LISTING_PARTS
};

struct listing_writer {
    /* TEXT is escaped. SHARE, from 0 to 1, is how hot a cost is. */
    void (*write)(void *context, enum listing_part part, const char *text, double share);
    void *context;
    struct text piece;
};

/* By series; NULL if the row has none. */
const struct line_cost *listing_row_costs(const struct listing *listing,
                                          const struct listing_row *row);

/* Over all series, to tell whether the row has any samples. */
struct line_cost listing_row_sum(const struct listing *listing, const struct listing_row *row);

/* A writer that appends to OUT. */
struct listing_writer listing_plain_writer(struct text *out);
void listing_writer_deinit(struct listing_writer *writer);

/* A row is these three in turn, with room between them for an arrow. */
void listing_write_costs(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer);
void listing_write_label(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer);
void listing_write_text(const struct listing *listing, const struct listing_row *row,
                        struct listing_writer *writer);
/* What stands above the costs. */
void listing_write_heading(const struct listing *listing, struct listing_writer *writer);

/* One instruction without its mark of direction. RAW is as the option. */
void listing_write_instruction(const struct listing *listing, size_t index, bool raw,
                               struct listing_writer *writer);
void listing_write_bytes(const struct listing *listing, size_t index,
                         struct listing_writer *writer);
/* Appends "file.c:12". */
void listing_append_location(const struct listing *listing, uint32_t source, uint32_t number,
                             struct text *out);
/* Appends line NUMBER, escaped and with tabs expanded; nothing if there is no such line. */
void listing_append_source(const struct source_file *file, uint32_t number, bool indented,
                           struct text *out);

/* COST as a percentage: a local one is of the function's Self, or else of its inclusive cost. */
double listing_percent(const struct listing *listing, size_t series, struct cost cost,
                       bool of_inclusive);
/* Appends the cost in the listing's unit, padded to the width of its column. */
void listing_append_cost(const struct listing *listing, size_t series, struct cost cost,
                         bool of_inclusive, struct text *out);
int listing_cost_width(const struct listing *listing);
const char *listing_unit_name(const struct listing *listing);

/* For the files that write rows: hands over the writer's piece and empties it. */
void listing_flush(struct listing_writer *writer, enum listing_part part);
