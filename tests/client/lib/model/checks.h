/* Assertions that the library's tests share. */
#pragma once

#include <cairn/client.h>
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static inline void cairn_assert_has(const char *text, const char *part)
{
    cr_assert_not_null(strstr(text, part), "\"%s\" lacks \"%s\"", text, part);
}

/* Unlike cr_assert_float_eq, it evaluates its arguments once. */
#define CAIRN_ASSERT_NEAR(value, wanted, tolerance)                                                \
    do {                                                                                           \
        const double near_value = (value);                                                         \
        cr_assert(fabs(near_value - (wanted)) <= (tolerance), "%s is %.9g", #value, near_value);   \
    } while (false)

/* `cause` is a part of the reason. */
static inline void cairn_assert_state(cairn_client *client, cairn_client_state state,
                                      cairn_client_code code, const char *cause)
{
    const cairn_client_info *info = cairn_client_get_info(client);
    cr_assert(info->state == state && info->code == code, "expected \"%s\", got %s, %s: %s", cause,
              cairn_client_state_name(info->state), cairn_client_code_name(info->code),
              info->reason);
    cairn_assert_has(info->reason, cause);
}
