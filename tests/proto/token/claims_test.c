#include "proto/token/claims.h"

#include "common/containers/array.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

enum {
    NOW = 1000
};

static const cairn_token KEY = {"0123456789abcdef0123456789abcdef", 32};

/* This and the tokens below were signed with Python's hmac and base64 modules. */
static const char FOREIGN[] =
    "eyJ0eXAiOiAiSldUIiwgImFsZyI6ICJIUzI1NiIsICJraWQiOiAiMSJ9.eyJzdWIiOiAiWm_Dqz8_Pz4-"
    "PiIsICJyb2xlIjogInBsYXkiLCAib3BzIjogWyJpbXB1bHNlIiwgInNldCJdLCAiaWF0IjogMSwgImV4cCI6IDIwMDAuNX"
    "0.lh5rjNS-3GoU0Ea7DRpFYT_QJm5l0gCoU9oB3NpMLRc";

static bool verify(const char *token, cairn_claims *claims, cairn_error *error)
{
    return cairn_claims_verify(cairn_text_of(token), &KEY, NOW, claims, error);
}

/* An apostrophe stands for a double quote. */
static bool sign_and_verify(const char *json, cairn_claims *claims, cairn_error *error)
{
    char text[256];
    snprintf(text, sizeof text, "%s", json);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    json_t *object = json_loads(text, 0, NULL);
    cr_assert_not_null(object, "%s", text);
    cairn_buffer token = {0};
    cairn_jwt_sign(&token, &KEY, object);
    const bool is_valid = verify(cairn_buffer_text(&token), claims, error);
    cairn_buffer_free(&token);
    json_decref(object);
    return is_valid;
}

Test(claims, a_token_from_another_library_is_read)
{
    cairn_claims claims;
    cairn_error error;
    cr_assert(verify(FOREIGN, &claims, &error), "%s", error.message);
    cr_assert_eq(claims.role, CAIRN_ROLE_PLAY);
    cr_assert_str_eq(claims.player, "Zoë\?\?\?>>>");
    cr_assert_str_eq(claims.ops, "impulse set ");
}

Test(claims, no_changed_or_cut_token_passes)
{
    cairn_claims claims;
    cairn_error error;
    for (size_t i = 0; i < strlen(FOREIGN); i++) {
        char token[sizeof FOREIGN];
        memcpy(token, FOREIGN, sizeof token);
        token[i] ^= 1;
        cr_assert_not(verify(token, &claims, &error), "changed at %zu", i);
        token[i] = '\0';
        cr_assert_not(verify(token, &claims, &error), "cut at %zu", i);
        cr_assert_eq(error.code, CAIRN_ERROR_FORBIDDEN);
    }
}

Test(claims, a_right_signature_is_not_enough)
{
    static const char *const CASES[][2] = {
        {"eyJhbGciOiJub25lIn0.eyJyb2xlIjoidmlldyIsImV4cCI6MjAwMH0."
         "JnljEIvzUHEQOwTKdUD6XpstPvciknwyZVbzzdLz-Jk",
         "\"alg\""},
        {"eyJhbGciOiJIUzI1NiIsImNyaXQiOlsiYjY0Il19.eyJyb2xlIjoidmlldyIsImV4cCI6MjAwMH0."
         "LiERAa8sKSx87MLkkR4N5wFLLZT2Ksm7zU-8p0crKK4",
         "\"crit\""},
        {"eyJhbGciOiJIUzI1NiJ9.eyJyb2xlIjoidmlldyIsInJvbGUiOiJjb250cm9sIiwiZXhwIjoyMDAwfQ."
         "Udd6EabOUg44VZAuZK7eIT68YFVJNK74fvv2E7fPQWI",
         "no key twice"},
        {"eyJhbGciOiJIUzI1NiJ9.W10.gTRev3k9zXjLbfcAmchRlNLxwcS8AFlKyJE28g3w7aE", "JSON object"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        cairn_error error;
        cr_assert_not(verify(CASES[i][0], &(cairn_claims){0}, &error));
        cr_assert(strstr(error.message, CASES[i][1]), "%s", error.message);
    }
}

Test(claims, a_bad_claim_is_named)
{
    static const char *const CASES[][2] = {
        {"{'role': 'view'}", "\"exp\""},
        {"{'role': 'view', 'exp': '2000'}", "\"exp\""},
        {"{'role': 'view', 'exp': 1000}", "expired"},
        {"{'role': 'view', 'exp': 2000, 'nbf': 1500}", "not valid for another"},
        {"{'exp': 2000}", "\"role\""},
        {"{'role': 'admin', 'exp': 2000}", "\"role\""},
        {"{'role': 'play', 'exp': 2000}", "\"sub\""},
        {"{'role': 'play', 'exp': 2000, 'sub': 7}", "\"sub\""},
        {"{'role': 'play', 'exp': 2000, 'sub': 'a\\nb'}", "\"sub\""},
        {"{'role': 'play', 'exp': 2000, 'sub': 'guest.ann'}", "\"guest.\""},
        {"{'role': 'play', 'exp': 2000, 'sub': 'a', 'ops': 'set'}", "\"ops\""},
        {"{'role': 'play', 'exp': 2000, 'sub': 'a', 'ops': ['set spawn']}", "\"ops\""},
        {"{'role': 'view', 'exp': 2000, 'world': ''}", "\"world\""},
        {"{'role': 'view', 'exp': 2000, 'layers': 4294967296}", "\"layers\""},
        {"{'role': 'view', 'exp': 2000, 'radius': 0}", "\"radius\""},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        cairn_error error;
        cr_assert_not(sign_and_verify(CASES[i][0], &(cairn_claims){0}, &error), "%s", CASES[i][0]);
        cr_assert(strstr(error.message, CASES[i][1]), "%s: %s", CASES[i][0], error.message);
    }
}

Test(claims, restrictions_are_read_and_an_issuer_may_be_a_little_ahead)
{
    cairn_claims claims;
    cairn_error error;
    cr_assert(
        sign_and_verify("{'role': 'Control', 'exp': 2000, 'nbf': 1005, 'sub': 7, 'ops': null, "
                        "'world': 'w', 'layers': 0, 'radius': 2.5}",
                        &claims, &error),
        "%s", error.message);
    cr_assert(claims.role == CAIRN_ROLE_CONTROL && claims.has_layers && claims.radius == 2.5);
    cr_assert_str_eq(claims.world, "w");
    cr_assert_str_empty(claims.player);
}

Test(claims, names_of_every_length_come_back)
{
    char name[CAIRN_MAX_PLAYER_SIZE + 2] = "";
    for (size_t size = 1; size < sizeof name; size++) {
        name[size - 1] = '~';
        cairn_buffer token = {0};
        cairn_claims claims;
        cairn_error error;
        const cairn_token_request request = {CAIRN_ROLE_PLAY, name, "set, grab", 2000};
        cr_assert_eq(cairn_claims_sign(&token, &KEY, &request, &error),
                     size <= CAIRN_MAX_PLAYER_SIZE);
        if (size <= CAIRN_MAX_PLAYER_SIZE) {
            cr_assert(verify(cairn_buffer_text(&token), &claims, &error), "%s", error.message);
            cr_assert_str_eq(claims.player, name);
            cr_assert_str_eq(claims.ops, "set grab ");
        }
        cairn_buffer_free(&token);
    }
}
