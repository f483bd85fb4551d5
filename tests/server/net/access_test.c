#include "server/net/access.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <jansson.h>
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

static const cairn_token KEY = {"0123456789abcdef0123456789abcdef", 32};

/* The name that it plays under, or else its role, or else why it is refused. */
static void expect(cairn_access access, const char *token, const char *player, const char *outcome)
{
    const cairn_hello hello = {.token = cairn_text_of(token), .player = cairn_text_of(player)};
    cairn_claims claims;
    cairn_error error;
    if (!cairn_access_grant(&access, &hello, 0, &claims, &error)) {
        cr_assert(strchr(outcome, ' ') && strstr(error.message, outcome), "%s", error.message);
    } else {
        cr_assert_str_eq(claims.role == CAIRN_ROLE_PLAY ? claims.player
                                                        : CAIRN_ROLE_NAMES[claims.role],
                         outcome);
    }
}

Test(access, a_name_plays_where_anyone_may_command_or_guests_are_let_in)
{
    const cairn_token boss = {"boss", 4};
    expect((cairn_access){.trusts_all = true}, NULL, "ann", "ann");
    expect((cairn_access){0}, NULL, "ann", "may only view");
    expect((cairn_access){.control = boss, .trusts_all = true}, NULL, "ann", "may only view");
    expect((cairn_access){.control = boss}, "boss", "ann", "ann");
    expect((cairn_access){.admits_guests = true}, NULL, "ann", "ann");
    expect((cairn_access){.view = boss, .admits_guests = true}, NULL, "ann", "needs a token");
    expect((cairn_access){.key = KEY, .trusts_all = true}, NULL, NULL, "needs a token");
    expect((cairn_access){.key = KEY, .view = boss, .trusts_all = true}, "boss", NULL, "view");
    expect((cairn_access){.key = KEY, .control = boss}, "boss", NULL, "control");

    const cairn_access open = {.key = KEY, .admits_guests = true, .trusts_all = true};
    expect(open, NULL, NULL, "view");
    expect(open, NULL, "ann", "guest.ann");
    expect(open, "a.b.c", "ann", "not signed");
}

Test(access, a_token_names_its_player_and_is_refused_for_what_cannot_be_enforced)
{
    static const char *const CASES[][2] = {
        {"{}", "ann"},
        {"{\"layers\": 0, \"radius\": 9}", "ann"},
        {"{\"role\": \"control\", \"radius\": 9}", "claim \"radius\""}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        json_t *claims = json_pack("{s:s, s:s, s:i}", "role", "play", "sub", "ann", "exp", 9);
        json_object_update_new(claims, json_loads(CASES[i][0], 0, NULL));
        cairn_buffer token = {0};
        cairn_jwt_sign(&token, &KEY, claims);
        expect((cairn_access){.key = KEY}, cairn_buffer_text(&token), "bob", CASES[i][1]);
        cairn_buffer_free(&token);
        json_decref(claims);
    }
}

Test(access, names_a_token_file_that_is_missing)
{
    cairn_access access = {0};
    cairn_error error;
    cr_assert_not(
        cairn_access_load(&access, (cairn_access_files){.view = "no-such.token"}, &error));
    cr_assert_not_null(strstr(error.message, "no-such.token"));
}
