#include "annotate/line_shifts.h"

#include "model/rows/diff.h"

#include <ctype.h>

struct landmark {
    uint32_t section;
    uint32_t lines[DIFF_SIDES]; /* NO_ID if a build lacks it */
    bool is_ambiguous;
};

struct survey {
    const struct annotation *sides[DIFF_SIDES];
    struct string_pool sections, descriptions;
    struct intern_table ids; /* by section and description */
    VEC(struct landmark) landmarks;
    struct intern_table ballots; /* by section and distance */
    VEC(uint32_t) votes;
};

uint32_t section_of_line(struct string_pool *names, const struct annotation *annotation,
                         uint32_t line)
{
    const struct annotated_line *at = &annotation->lines.items[line];
    const char *file = at->source ? basename(annotation->sources.items[at->source].path) : "";
    char *name = xasprintf("%s/%s", at->owner ?: "", file);
    uint32_t section = string_pool_add(names, name);
    free(name);
    return section;
}

/* What stays the same when registers are allotted anew and code moves. */
static void describe(const struct annotation *annotation, size_t index, struct text *out)
{
    const struct instruction *instruction = annotation_instruction(annotation, index);
    const struct annotated_instruction *annotated = &annotation->instructions[index];
    text_append(out, instruction->mnemonic);
    if (instruction->role != TARGET_NONE) {
        text_append(out, annotated->target_name && annotated->jump_to == NO_ID
                             ? annotated->target_name
                             : "");
        return;
    }
    for (const char *at = instruction->operands; *at;) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]))
            length++;
        if (!isalpha((unsigned char)*at))
            text_append_bytes(out, at, length ?: 1);
        at += length ?: 1;
    }
}

static void sight(struct survey *survey, enum diff_side side, uint32_t line, uint32_t section,
                  const char *description)
{
    uint32_t id = intern_u64(&survey->ids, (uint64_t)section << 32 |
                                               string_pool_add(&survey->descriptions, description));
    if (id == survey->landmarks.count)
        vec_push(&survey->landmarks, (struct landmark){section, {NO_ID, NO_ID}, false});
    struct landmark *landmark = &survey->landmarks.items[id];
    if (landmark->lines[side] == NO_ID)
        landmark->lines[side] = line;
    else if (*description)
        landmark->is_ambiguous |= landmark->lines[side] != line;
}

static void survey_side(struct survey *survey, enum diff_side side)
{
    const struct annotation *annotation = survey->sides[side];
    uint32_t *sections = NEW(uint32_t, annotation->lines.count);
    for (uint32_t line = 0; line < annotation->lines.count; line++)
        sections[line] = section_of_line(&survey->sections, annotation, line);
    struct text description = {0};
    for (size_t i = 0; i < annotation->count; i++) {
        text_clear(&description);
        describe(annotation, i, &description);
        const char *seen = text_string(&description);
        /* The line of an inlined call is known by the function that it calls. */
        for (uint32_t at = annotation->instructions[i].origin; at != NO_ID && seen;
             at = annotation->origins[at].caller) {
            uint32_t line = annotation->origins[at].line;
            sight(survey, side, line, sections[line], seen);
            seen = annotation->lines.items[line].owner;
        }
    }
    /* Last, so that it loses ties: each section's first line is a landmark too. */
    for (uint32_t line = 0; line < annotation->lines.count; line++)
        sight(survey, side, line, sections[line], "");
    text_deinit(&description);
    free(sections);
}

static bool is_usable(const struct landmark *landmark)
{
    return !landmark->is_ambiguous && landmark->lines[DIFF_OLD] != NO_ID &&
           landmark->lines[DIFF_NEW] != NO_ID;
}

static int64_t distance_of(const struct survey *survey, const struct landmark *landmark)
{
    return (int64_t)survey->sides[DIFF_NEW]->lines.items[landmark->lines[DIFF_NEW]].number -
           survey->sides[DIFF_OLD]->lines.items[landmark->lines[DIFF_OLD]].number;
}

static uint32_t *votes_for(struct survey *survey, const struct landmark *landmark)
{
    uint32_t id = intern_u64(&survey->ballots, (uint64_t)landmark->section << 32 |
                                                   (uint32_t)distance_of(survey, landmark));
    return id == survey->votes.count ? vec_push(&survey->votes, 0) : &survey->votes.items[id];
}

struct line_shift *line_shifts_between(const struct annotation *old, const struct annotation *new)
{
    struct survey survey = {.sides = {old, new}};
    survey_side(&survey, DIFF_OLD);
    survey_side(&survey, DIFF_NEW);
    vec_each (landmark, &survey.landmarks)
        if (is_usable(landmark))
            ++*votes_for(&survey, landmark);

    struct choice {
        int64_t distance;
        uint32_t votes;
    } *of_section = NEW(struct choice, survey.sections.strings.count),
      *of_line = NEW(struct choice, old->lines.count);
    vec_each (landmark, &survey.landmarks) {
        if (!is_usable(landmark))
            continue;
        struct choice choice = {distance_of(&survey, landmark), *votes_for(&survey, landmark)};
        if (choice.votes > of_section[landmark->section].votes)
            of_section[landmark->section] = choice;
        if (choice.votes > MAX(of_line[landmark->lines[DIFF_OLD]].votes, 1))
            of_line[landmark->lines[DIFF_OLD]] = choice;
    }
    struct line_shift *shifts = NEW(struct line_shift, old->lines.count);
    for (uint32_t line = 0; line < old->lines.count; line++) {
        bool is_own = of_line[line].votes;
        shifts[line] = (struct line_shift){
            (is_own ? of_line[line] : of_section[section_of_line(&survey.sections, old, line)])
                .distance,
            is_own};
    }
    free(of_section);
    free(of_line);
    string_pool_deinit(&survey.sections);
    string_pool_deinit(&survey.descriptions);
    intern_deinit(&survey.ids);
    intern_deinit(&survey.ballots);
    vec_deinit(&survey.landmarks);
    vec_deinit(&survey.votes);
    return shifts;
}
