# PERFDRILL_PYTHON: a check for an embeddable Python. Sets PYTHON_CFLAGS and PYTHON_LIBS.
AC_DEFUN([PERFDRILL_PYTHON], [
    PKG_CHECK_MODULES([PYTHON], [python3-embed], [found=yes], [found=no])
])
