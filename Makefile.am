ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc $(REQUIRED_CFLAGS) $(OPTIONAL_CFLAGS) \
	-DSOURCE_DIR='"$(abs_srcdir)"' -DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBDIR='"$(pkglibdir)"'
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
AM_LDFLAGS = -Wl,--as-needed
LDADD = libperfdrill.a $(REQUIRED_LIBS) $(OPTIONAL_LIBS) -lm

# Everything but main is a library, so that the tests and fuzzers link the same code.
bin_PROGRAMS = perfdrill
perfdrill_SOURCES = src/cli/main.c
noinst_LIBRARIES = libperfdrill.a

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev
check_PROGRAMS =
noinst_PROGRAMS =

include src/files.am
include tests/files.am
include tests/local.am
