#include "symbols/jit/jit_tiers.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_V8_TIER = 128 }; /* those before are suffixes */

/* "JS:*spin a.js:2:14". The marks are ~ for bytecode, ^ for Sparkplug, + for Maglev and * for
 * TurboFan; a ' may follow. Before V8 10 the tag changes with the tier too. */
static char *without_v8_tier(const char *name, uint8_t *tier)
{
    static const char marks[] = "~^+*";
    static const char *const tags[][2] = {
        {"JS:", "JS:"},         {"LazyCompile:", "JS:"},
        {"Function:", "JS:"},   {"InterpretedFunction:", "JS:"},
        {"Script:", "Script:"}, {"Eval:", "Eval:"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
        size_t length = strlen(tags[i][0]);
        if (strncmp(name, tags[i][0], length))
            continue;
        const char *mark = name + length;
        const char *known = *mark ? strchr(marks, *mark) : NULL;
        if (!known)
            continue;
        bool is_primed = mark[1] == '\'';
        *tier = (uint8_t)(FIRST_V8_TIER + 2 * (i * strlen(marks) + (known - marks)) + is_primed);
        return xasprintf("%s%s", tags[i][1], mark + 1 + is_primed);
    }
    return NULL;
}

/* V8's WebAssembly is "JS:fib-3-liftoff", and .NET has "int32 [App] App::Fib(int32)[Tier1]". */
static char *without_suffix(const char *name, uint8_t *number)
{
    static const struct {
        const char *prefix, *kept, *tier;
    } suffixes[] = {
        {"JS:", "", "-liftoff"},
        {"JS:", "", "-turbofan"},
        {"", ")", "[PreJIT]"},
        {"", ")", "[ReadyToRun]"},
        {"", ")", "[MinOptJitted]"},
        {"", ")", "[QuickJitted]"},
        {"", ")", "[Optimized]"},
        {"", ")", "[OptimizedTier1]"},
        {"", ")", "[OptimizedTier1OSR]"},
        {"", ")", "[InstrumentedTier]"},
        {"", ")", "[InstrumentedTierOptimized]"},
        {"", ")", "[Tier0]"},
        {"", ")", "[Tier1]"},
    };
    size_t length = strlen(name);
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        size_t kept = strlen(suffixes[i].kept);
        size_t tier = strlen(suffixes[i].tier);
        if (length > kept + tier && !strcmp(name + length - tier, suffixes[i].tier) &&
            !strncmp(name + length - tier - kept, suffixes[i].kept, kept) &&
            !strncmp(name, suffixes[i].prefix, strlen(suffixes[i].prefix))) {
            *number = (uint8_t)(1 + i);
            return xstrndup(name, length - tier);
        }
    }
    return NULL;
}

char *jit_function_name(const char *name, uint8_t *tier)
{
    *tier = 0;
    return without_v8_tier(name, tier) ?: without_suffix(name, tier);
}
