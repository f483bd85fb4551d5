#include "common/os/token.h"
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <string.h>

static bool read_from(const char *content, cairn_token *token, cairn_error *error)
{
    cairn_scratch scratch = {0};
    const bool read = cairn_token_read(cairn_scratch_text(&scratch, "t", content), token, error);
    cairn_scratch_free(&scratch);
    return read;
}

Test(token, matches_only_itself)
{
    cairn_token token;
    cairn_error error;
    cr_assert(read_from("\xef\xbb\xbf \tsecret\r\n\n", &token, &error));
    cr_assert(cairn_token_matches(&token, "secret", 6));
    cr_assert_not(cairn_token_matches(&token, "secre", 5));
    cr_assert_not(cairn_token_matches(&token, "secret\0", 7));
    cr_assert_not(cairn_token_matches(&token, "Secret", 6));
    cr_assert_not(cairn_token_matches(&token, "", 0));
    cr_assert_not(cairn_token_matches(&(cairn_token){0}, "", 0));
}

Test(token, bad_files_are_refused_without_being_quoted)
{
    const char *const bad[] = {"", " \n", "secret\nsecret", "secret\xff"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(bad); i++) {
        cairn_token token;
        cairn_error error;
        cr_assert_not(read_from(bad[i], &token, &error), "case %zu", i);
        cr_assert_null(strstr(error.message, "secret"));
    }
}

Test(token, has_a_size_limit)
{
    char text[CAIRN_MAX_TOKEN_SIZE + 2] = "";
    memset(text, 'x', sizeof text - 1);
    cairn_token token;
    cairn_error error;
    cr_assert(!read_from(text, &token, &error) && error.code == CAIRN_ERROR_LIMIT);
    cr_assert(read_from(text + 1, &token, &error));
    cr_assert(cairn_token_matches(&token, text, CAIRN_MAX_TOKEN_SIZE));
    cr_assert_not(cairn_token_matches(&token, text, CAIRN_MAX_TOKEN_SIZE + 1));
}

Test(token, a_client_prefers_the_file_to_the_variable)
{
    cairn_scratch scratch = {0};
    cairn_token token;
    cairn_error error;
    unsetenv("CAIRN_TOKEN");
    cr_assert(cairn_token_for_client(NULL, &token, &error) && token.size == 0);
    setenv("CAIRN_TOKEN", "variable\n", 1);
    cr_assert(cairn_token_for_client(NULL, &token, &error));
    cr_assert_str_eq(token.text, "variable");
    cr_assert(cairn_token_for_client(cairn_scratch_text(&scratch, "t", "file"), &token, &error));
    cr_assert_str_eq(token.text, "file");
    cairn_scratch_free(&scratch);
}
