/* Fuzz targets, one for each kind of untrusted input. The same program serves libFuzzer, which
 * takes the target from $FUZZ_TARGET, and the tests, which replay files through it.
 *
 * Targets run in a folder that seeds.py filled, and look for binaries only in its `root`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void fuzz_target(const uint8_t *bytes, size_t size);

fuzz_target fuzz_file, fuzz_pipe, fuzz_trace, fuzz_tracepoint, fuzz_schedule, fuzz_side_folder,
    fuzz_code;
fuzz_target fuzz_unwind, fuzz_kallsyms, fuzz_jit_map, fuzz_jitdump, fuzz_elf, fuzz_dwp, fuzz_bundle;
fuzz_target fuzz_options, fuzz_config, fuzz_theme, fuzz_import;

/* The path of a file that holds BYTES until the next call. */
const char *fuzz_as_file(const uint8_t *bytes, size_t size);
/* A terminated copy, for the caller to free. */
char *fuzz_as_text(const uint8_t *bytes, size_t size);
/* The architecture that the low three bits of CHOICE stand for. */
const struct arch *fuzz_arch(uint8_t choice);
/* Reads all of STRING, which may be NULL, so that a sanitizer sees a wild one. */
void fuzz_touch(const char *string);

/* What must hold for any input. */
#define fuzz_require(condition) ((condition) ? (void)0 : __builtin_trap())

/* Called by libFuzzer, and by LeakSanitizer. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
const char *__lsan_default_suppressions(void);
