ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -Isrc $(REQUIRED_CFLAGS) $(OPTIONAL_CFLAGS) \
	-DSOURCE_DIR='"$(abs_srcdir)"' -DPKGDATADIR='"$(pkgdatadir)"' -DPKGLIBDIR='"$(pkglibdir)"'
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
AM_LDFLAGS = -Wl,--as-needed
LDADD = libperfdrill.a $(REQUIRED_LIBS) $(OPTIONAL_LIBS) -lm

# Everything but main is a library, so that the tests and fuzzers link the same code.
bin_PROGRAMS = perfdrill
perfdrill_SOURCES = src/cli/main.c
noinst_LIBRARIES = libperfdrill.a

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev CHANGELOG.md
check_PROGRAMS =
noinst_PROGRAMS =

include src/files.am
include agents/local.am
include src/import/local.am
include tests/files.am
include tests/local.am

# Not listed as data, since make would rebuild the recorded programs from the sources beside them.
demo_files = demo/service/perf.data demo/service/opt/demo/svc demo/service/opt/demo/svc.c \
	demo/branches/synthetic.data demo/branches/sieve demo/branches/sieve.c
install-data-local:
	for file in $(demo_files); do \
		$(MKDIR_P) "$(DESTDIR)$(pkgdatadir)/$${file%/*}" && \
		$(INSTALL_DATA) "$(srcdir)/$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done
uninstall-local:
	for file in $(demo_files); do rm -f "$(DESTDIR)$(pkgdatadir)/$$file"; done

# Folders that no rule builds from, or only in part, go into the tarball whole.
EXTRA_DIST += bench demo docs tools .ci .clang-format .clang-tidy .flake8
dist-hook:
	cd $(srcdir) && find tests -type f ! -name '*.o' ! -name '.*' ! -path '*/.deps/*' \
		! -path '*/__pycache__/*' ! -path tests/unit/run | tar cf - -T - | \
		(cd $(abs_builddir) && tar xf - -C $(distdir) --skip-old-files)

# For tools/lint, one a line.
print-flags:
	@printf '%s\n' -I$(abs_builddir) -I$(abs_builddir)/src -I$(abs_srcdir)/src $(DEFS) \
		$(AM_CPPFLAGS) $(AM_CFLAGS) $(PYTHON_CFLAGS) $(CMOCKA_CFLAGS)

.PHONY: print-flags
