#include "server/net/access.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

#define REFUSED CAIRN_ROLE_COUNT

static cairn_role grant(const char *control, const char *view, bool trusts_all, const char *offered)
{
    cairn_scratch scratch = {0};
    cairn_access access = {0};
    cairn_error error;
    cr_assert(cairn_access_load(
        &access,
        (cairn_access_files){control ? cairn_scratch_text(&scratch, "c", control) : NULL,
                             view ? cairn_scratch_text(&scratch, "v", view) : NULL},
        &error));
    cairn_scratch_free(&scratch);
    access.trusts_all = trusts_all;
    cairn_claims claims;
    const cairn_hello hello = {.token = cairn_text_of(offered)};
    return cairn_access_grant(&access, &hello, 0, &claims, &error) ? claims.role : REFUSED;
}

Test(access, without_tokens_trusts_only_loopback)
{
    cr_assert_eq(grant(NULL, NULL, true, NULL), CAIRN_ROLE_CONTROL);
    cr_assert_eq(grant(NULL, NULL, false, NULL), CAIRN_ROLE_VIEW);
    cr_assert_eq(grant(NULL, NULL, false, "anything"), CAIRN_ROLE_VIEW);
}

Test(access, a_control_token_binds_loopback_too)
{
    cr_assert_eq(grant("boss\r\n", NULL, false, "boss"), CAIRN_ROLE_CONTROL);
    cr_assert_eq(grant("boss", NULL, true, NULL), CAIRN_ROLE_VIEW);
    cr_assert_eq(grant("boss", NULL, true, "bos"), CAIRN_ROLE_VIEW);
    cr_assert_eq(grant("boss", NULL, true, "bosss"), CAIRN_ROLE_VIEW);
}

Test(access, a_view_token_shuts_strangers_out)
{
    cr_assert_eq(grant("boss", "guest", true, NULL), REFUSED);
    cr_assert_eq(grant("boss", "guest", true, "gues"), REFUSED);
    cr_assert_eq(grant("boss", "guest", true, "guest"), CAIRN_ROLE_VIEW);
    cr_assert_eq(grant("boss", "guest", true, "boss"), CAIRN_ROLE_CONTROL);
    cr_assert_eq(grant(NULL, "guest", false, "guest"), CAIRN_ROLE_VIEW);
    cr_assert_eq(grant(NULL, "guest", true, NULL), REFUSED);
}

Test(access, names_a_token_file_that_is_missing)
{
    cairn_access access = {0};
    cairn_error error;
    cr_assert_not(
        cairn_access_load(&access, (cairn_access_files){.view = "no-such.token"}, &error));
    cr_assert_not_null(strstr(error.message, "no-such.token"));
}
