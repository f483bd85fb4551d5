#include "server/net/access.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

static cairn_rights grant(const char *control, const char *view, bool trusts_all,
                          const char *offered)
{
    cairn_scratch scratch = {0};
    cairn_access access;
    cairn_error error;
    cr_assert(cairn_access_load(&access,
                                control ? cairn_scratch_text(&scratch, "c", control) : NULL,
                                view ? cairn_scratch_text(&scratch, "v", view) : NULL, &error));
    cairn_scratch_free(&scratch);
    access.trusts_all = trusts_all;
    return cairn_access_grant(&access, cairn_text_of(offered));
}

Test(access, without_tokens_trusts_only_loopback)
{
    cr_assert_eq(grant(NULL, NULL, true, NULL), CAIRN_RIGHTS_COMMAND);
    cr_assert_eq(grant(NULL, NULL, false, NULL), CAIRN_RIGHTS_VIEW);
    cr_assert_eq(grant(NULL, NULL, false, "anything"), CAIRN_RIGHTS_VIEW);
}

Test(access, a_control_token_binds_loopback_too)
{
    cr_assert_eq(grant("boss\r\n", NULL, false, "boss"), CAIRN_RIGHTS_COMMAND);
    cr_assert_eq(grant("boss", NULL, true, NULL), CAIRN_RIGHTS_VIEW);
    cr_assert_eq(grant("boss", NULL, true, "bos"), CAIRN_RIGHTS_VIEW);
    cr_assert_eq(grant("boss", NULL, true, "bosss"), CAIRN_RIGHTS_VIEW);
}

Test(access, a_view_token_shuts_strangers_out)
{
    cr_assert_eq(grant("boss", "guest", true, NULL), CAIRN_RIGHTS_NONE);
    cr_assert_eq(grant("boss", "guest", true, "gues"), CAIRN_RIGHTS_NONE);
    cr_assert_eq(grant("boss", "guest", true, "guest"), CAIRN_RIGHTS_VIEW);
    cr_assert_eq(grant("boss", "guest", true, "boss"), CAIRN_RIGHTS_COMMAND);
    cr_assert_eq(grant(NULL, "guest", false, "guest"), CAIRN_RIGHTS_VIEW);
    cr_assert_eq(grant(NULL, "guest", true, NULL), CAIRN_RIGHTS_NONE);
}

Test(access, names_a_token_file_that_is_missing)
{
    cairn_access access;
    cairn_error error;
    cr_assert_not(cairn_access_load(&access, NULL, "no-such.token", &error));
    cr_assert_not_null(strstr(error.message, "no-such.token"));
}
