/* libarchive brings a dozen libraries with it, so it is loaded only when an archive is met. */
#pragma once

#include "base/error.h"
#include "config.h"

#ifdef HAVE_LIBARCHIVE

#include <archive.h>
#include <archive_entry.h>

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(X) \
    X(error_string) X(errno) \
    X(entry_new) X(entry_free) X(entry_pathname) X(entry_hardlink) X(entry_filetype) \
    X(entry_size) X(entry_mtime) X(entry_mtime_nsec) \
    X(entry_copy_pathname) X(entry_set_mode) X(entry_set_size) X(entry_set_mtime) \
    X(read_new) X(read_free) X(read_open_fd) X(read_next_header) X(read_data) \
    X(read_support_format_tar) X(read_support_filter_none) X(read_support_filter_zstd) \
    X(read_support_filter_bzip2) X(read_support_filter_gzip) X(read_support_filter_xz) \
    X(write_new) X(write_free) X(write_open_fd) X(write_header) X(write_data) X(write_close) \
    X(write_set_format_pax) X(write_add_filter_zstd) X(write_set_bytes_in_last_block) \
    X(filter_bytes)
/* clang-format on */

#define LIBARCHIVE_FIELD(name) __typeof__(archive_##name) *archive_##name;
extern struct libarchive {
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_FIELD)
} libarchive;

#endif

/* Fills `libarchive`, or says why archives cannot be used. */
bool libarchive_load(struct error *error);
