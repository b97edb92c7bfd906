/* The time is the C library's, on behalf of one line of dedupe. */
#include <stdio.h>
#include <string.h>

static char text[1 << 16];

__attribute__((noinline)) static int dedupe(int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += strstr(text + i % 8, "abcabd") != NULL; /* slow */
    return found;
}

int main(int count, char **words)
{
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = "abc"[i % 3];
    return printf("%s %d\n", words[0], dedupe(count * 1200)) < 0;
}
