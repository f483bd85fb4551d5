/* What the shared code asks of the C library, and Windows spells otherwise. Every file gets this
 * before its first line. The folder include/ does the same for whole headers. */
#pragma once

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* Also knows Winsock's numbers, which the transport passes on in errno. */
const char *cairn_windows_strerror(int number);
#define strerror cairn_windows_strerror

#define locale_t _locale_t
#define newlocale(mask, name, base) _create_locale(LC_ALL, name)
#define freelocale _free_locale
#define strtod_l _strtod_l
