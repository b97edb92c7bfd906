/* The names that OCaml and the JVM give their functions, as their programmers write them. Each
 * appends to OUT, and returns false if NAME is not of its kind. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* camlStdlib__List__map_12 is Stdlib.List.map_12. */
bool demangle_ocaml(const char *name, struct text *out);
/* Lcom/shop/Cart;total(I[J)V is com.shop.Cart.total(int, long[]). */
bool demangle_jvm(const char *name, struct text *out);
