/* Stand-ins for terminals and locales that have only ASCII. */
#pragma once

/* The closest ASCII to the one cell's worth of UTF-8 in GLYPH; `?` if there is none. */
char glyph_in_ascii(const char *glyph);
