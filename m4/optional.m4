# PERFDRILL_OPTIONAL(NAME, PURPOSE, CHECK)
# Adds --with[out]-NAME. Where CHECK sets found=yes, defines HAVE_NAME for C and automake.
AC_DEFUN([PERFDRILL_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [build without $2])])
    found=no
    AS_IF([test "$with_$1" != no], [$3])
    AS_IF([test "$found" = yes],
        [AC_DEFINE(AS_TR_CPP([HAVE_$1]), [1], [Whether $1 is used.])],
        [test "$with_$1" = yes], [AC_MSG_ERROR([$1 was asked for but not found])])
    AM_CONDITIONAL(AS_TR_CPP([HAVE_$1]), [test "$found" = yes])
    perfdrill_summary="$perfdrill_summary
$(printf '  %-14s %-4s %s' '$1' "$found" '$2')"
    AC_SUBST([OPTIONAL_CFLAGS])
    AC_SUBST([OPTIONAL_LIBS])
])

# PERFDRILL_LIBRARY(HEADER, LIBRARY, FUNCTION): a check for a library without a pkg-config file.
AC_DEFUN([PERFDRILL_LIBRARY], [
    AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [found=yes OPTIONAL_LIBS="$OPTIONAL_LIBS -l$2"])])
])

# PERFDRILL_HEADERS(MODULE): a check for a pkg-config module that is compiled against, not linked.
AC_DEFUN([PERFDRILL_HEADERS], [
    PKG_CHECK_EXISTS([$1], [found=yes OPTIONAL_CFLAGS="$OPTIONAL_CFLAGS $($PKG_CONFIG --cflags $1)"])
])

# PERFDRILL_PACKAGE(MODULE): a check for a pkg-config module that is linked.
AC_DEFUN([PERFDRILL_PACKAGE], [
    PERFDRILL_HEADERS([$1])
    AS_IF([test "$found" = yes], [OPTIONAL_LIBS="$OPTIONAL_LIBS $($PKG_CONFIG --libs $1)"])
])
