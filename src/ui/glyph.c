#include "ui/glyph.h"

#include "base/memory.h"

#include <string.h>

static const struct {
    char ascii;
    const char *glyphs;
} stand_ins[] = {
    {'-', "─━═—–−▾▿╌"}, {'|', "│┃║├┤▏┊╎"}, {'+', "┬┴┼▸▹±"}, {',', "┌╭"},   {'`', "└╰"},
    {'.', "┐╮▁▂·░"},    {'\'', "┘╯"},      {'#', "█▉▊▋▇■"}, {'=', "▌▍▆▅"}, {':', "▎▃▄"},
    {'>', "→›»▶►↳⇒≥"},  {'<', "←‹«◀◄↩≤"},  {'^', "↑"},      {'v', "↓"},    {'~', "…≈⋯"},
    {'!', "⚠"},         {'*', "°▲▼•●◆✓✔"}, {'x', "×✗✖"},    {'o', "○"},    {'u', "µ"},
    {'d', "Δ"},         {'%', "▒"},        {'&', "▓"},
};

char glyph_in_ascii(const char *glyph)
{
    if (*glyph && !(*glyph & 0x80))
        return *glyph;
    for (size_t i = 0; *glyph && i < ARRAY_SIZE(stand_ins); i++)
        if (strstr(stand_ins[i].glyphs, glyph))
            return stand_ins[i].ascii;
    return '?';
}
