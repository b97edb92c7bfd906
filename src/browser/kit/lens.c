#include "browser/kit/lens.h"

struct lens lens_copy(const struct lens *lens)
{
    struct lens copy = *lens;
    copy.filters = filters_copy(&lens->filters);
    copy.search = xstrdup(lens->search);
    return copy;
}

void lens_deinit(struct lens *lens)
{
    filters_deinit(&lens->filters);
    free(lens->search);
    *lens = (struct lens){0};
}

bool lens_equal(const struct lens *a, const struct lens *b)
{
    return filters_equal(&a->filters, &b->filters) && !strcmp(a->search, b->search) &&
           a->event == b->event && a->inlines == b->inlines &&
           a->inlines_in_dumps_only == b->inlines_in_dumps_only;
}
