#include "symbols/names/libc_aliases.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Sorted. A name that contains the other, as `mmap64` does, is known for an alias without this. */
static const char *const second_names[] = {
    "aligned_alloc",  "bcmp",        "bsd_signal",  "cfsetspeed",
    "drem",           "dremf",       "dreml",       "eaccess",
    "endgrent",       "endnetent",   "endpwent",    "endutent",
    "fts64_children", "fts64_close", "fts64_open",  "fts64_read",
    "fts64_set",      "getutent",    "getutid",     "getutline",
    "gsignal",        "imaxabs",     "imaxdiv",     "index",
    "ldexp",          "ldexpf",      "ldexpl",      "nexttowardl",
    "ntohl",          "ntohs",       "ntp_adjtime", "pow10",
    "pow10f",         "pow10l",      "preadv64v2",  "pthread_spin_init",
    "pututline",      "pwritev64v2", "readdir64_r", "res_search",
    "rindex",         "setnetent",   "setutent",    "ssignal",
    "strtoimax",      "strtoll",     "strtoll_l",   "strtoq",
    "strtoull",       "strtoull_l",  "strtoumax",   "strtouq",
    "thrd_current",   "thrd_detach", "thrd_equal",  "timelocal",
    "tss_get",        "utmpname",    "wcstoimax",   "wcstoll",
    "wcstoll_l",      "wcstoq",      "wcstoull",    "wcstoull_l",
    "wcstoumax",      "wcstouq",     "wcswcs"};

static int compare_with_name(const void *name, const void *entry)
{
    return strcmp(name, *(const char *const *)entry);
}

/* Such as `strtof64` and `sinf32x`, for the types of C23. */
static bool has_width_of_float(const char *name)
{
    static const char *const endings[] = {"f32",   "f32x",   "f64",   "f64x",
                                          "f32_l", "f32x_l", "f64_l", "f64x_l"};
    const char *last = strrchr(name, 'f');
    for (size_t i = 0; last && last > name && last[-1] != '_' &&
                       (last[1] == '3' || last[1] == '6') && i < ARRAY_SIZE(endings);
         i++)
        if (!strcmp(last, endings[i]))
            return true;
    return false;
}

bool is_libc_alias(const char *name)
{
    return bsearch(name, second_names, ARRAY_SIZE(second_names), sizeof *second_names,
                   compare_with_name) ||
           has_width_of_float(name);
}
