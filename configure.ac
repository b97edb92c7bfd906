AC_INIT([perfdrill], [0.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([REQUIRED],
    [ncursesw libelf libdw capstone libunwind-generic libzstd liblzma zlib libdeflate
     jansson libprotobuf-c])
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is needed; Debian has it in protobuf-c-compiler])])

PERFDRILL_OPTIONAL([libiberty], [C++, Rust and D names],
    [PERFDRILL_LIBRARY([libiberty/demangle.h], [iberty], [cplus_demangle])])
PERFDRILL_OPTIONAL([zydis], [x86 instructions that capstone misreads],
    [PERFDRILL_LIBRARY([Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeFull])])
PERFDRILL_OPTIONAL([libtraceevent], [tracepoint fields], [PERFDRILL_PACKAGE([libtraceevent])])
PERFDRILL_OPTIONAL([libseccomp], [names of system calls], [PERFDRILL_PACKAGE([libseccomp])])
PERFDRILL_OPTIONAL([libipt], [Intel PT],
    [PERFDRILL_LIBRARY([intel-pt.h], [ipt], [pt_pkt_alloc_decoder])])

# These bring dozens of libraries each, so they are loaded when used and not linked.
PERFDRILL_OPTIONAL([libarchive], [bundles], [PERFDRILL_HEADERS([libarchive])])
PERFDRILL_OPTIONAL([debuginfod], [fetching debug files], [PERFDRILL_HEADERS([libdebuginfod])])
PERFDRILL_OPTIONAL([python], [script -s], [PERFDRILL_PYTHON])
AC_SEARCH_LIBS([dlopen], [dl])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_CHECK_PROGS([PYTEST], [pytest-3 pytest])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_ECHO(["Optional features:$perfdrill_summary"])
