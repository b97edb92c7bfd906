# PERFDRILL_PYTHON: a check for an embeddable Python. Sets PYTHON_CFLAGS, PYTHON_LIBS and
# PYTHON_EXEC_PREFIX.
AC_DEFUN([PERFDRILL_PYTHON], [
    PKG_CHECK_MODULES([PYTHON], [python3-embed], [found=yes], [found=no])
    PKG_CHECK_VAR([PYTHON_EXEC_PREFIX], [python3-embed], [exec_prefix])
])
