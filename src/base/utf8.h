/* Text is UTF-8 within the program, whatever the user's locale. */
#pragma once

#include <locale.h>

/* Has this thread's multibyte functions use UTF-8. Returns the locale to give back to uselocale. */
locale_t use_utf8(void);
