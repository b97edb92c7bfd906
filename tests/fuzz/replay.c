/* Stands in for libFuzzer: gives each file that is named to the target, once. */
#include "base/file.h"
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **paths)
{
    for (int i = 1; i < count; i++) {
        struct error error;
        size_t size;
        char *bytes = file_read_whole(paths[i], SIZE_MAX, &size, &error);
        if (!bytes)
            fatal(error.message);
        fprintf(stderr, "replaying %s\n", paths[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
        free(bytes);
    }
    return 0;
}
