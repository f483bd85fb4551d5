#include "server/net/access.h"

#include "proto/schema/fields.h"

#include <stdio.h>
#include <string.h>

typedef bool token_reader(const char *path, cairn_token *token, cairn_error *error);

static bool read_files(cairn_access *access, cairn_access_files files, token_reader *read,
                       cairn_error *error)
{
    cairn_access next = *access;
    if ((files.control && !read(files.control, &next.control, error)) ||
        (files.view && !read(files.view, &next.view, error)) ||
        (files.key && !(read(files.key, &next.key, error) &&
                        cairn_jwt_check_key(&next.key, files.key, error)))) {
        return false;
    }
    *access = next;
    return true;
}

bool cairn_access_load(cairn_access *access, cairn_access_files files, cairn_error *error)
{
    return read_files(access, files, cairn_token_read, error);
}

bool cairn_access_reload(cairn_access *access, cairn_access_files files, cairn_error *error)
{
    return read_files(access, files, cairn_token_reload, error);
}

static bool trusts_viewers(const cairn_access *access)
{
    return access->trusts_all && access->control.size == 0 && access->key.size == 0;
}

bool cairn_access_is_open(const cairn_access *access)
{
    return trusts_viewers(access) && access->view.size == 0;
}

/* To ignore a claim that narrows what its holder sees would show it more than its issuer meant. */
static bool check_enforceable(const cairn_claims *claims, cairn_error *error)
{
    return claims->radius == 0 || claims->role == CAIRN_ROLE_PLAY ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "the token's claim \"radius\" is measured from an avatar, so it needs the "
                      "role \"play\"");
}

static bool check_token(const cairn_access *access, cairn_text token, double now,
                        cairn_claims *claims, cairn_error *error)
{
    const bool is_control = cairn_token_matches(&access->control, token.data, token.size);
    const bool is_view = cairn_token_matches(&access->view, token.data, token.size);
    const bool has_key = access->key.size > 0;
    *claims = (cairn_claims){.role = is_control || trusts_viewers(access) ? CAIRN_ROLE_CONTROL
                                                                          : CAIRN_ROLE_VIEW};
    if (is_control || is_view) {
        return true;
    }
    if (has_key && token.size > 0) {
        return cairn_claims_verify(token, &access->key, now, claims, error) &&
               check_enforceable(claims, error);
    }
    return (has_key ? access->admits_guests : access->view.size == 0) ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "%s",
                      token.size > 0 ? "the token is not one of this server's"
                                     : "this server needs a token, and the hello has none");
}

/* Whoever may command may play under any name. Anybody else is a guest. */
static bool name_player(const cairn_access *access, cairn_text name, cairn_claims *claims,
                        cairn_error *error)
{
    const bool is_guest = claims->role != CAIRN_ROLE_CONTROL;
    const char *prefix = is_guest && access->key.size > 0 ? CAIRN_GUEST_PREFIX : "";
    if (is_guest && !access->admits_guests) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                          "this client may only view: to play, it needs a token with the role "
                          "\"play\", or a server with --guests");
    }
    if (strlen(prefix) + name.size > CAIRN_MAX_PLAYER_SIZE) {
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                          "a guest's name may have %zu bytes at most",
                          CAIRN_MAX_PLAYER_SIZE - strlen(prefix));
    }
    snprintf(claims->player, sizeof claims->player, "%s%.*s", prefix, (int)name.size, name.data);
    claims->role = CAIRN_ROLE_PLAY;
    claims->ops[0] = '\0';
    return true;
}

bool cairn_access_grant(const cairn_access *access, const cairn_hello *hello, double now,
                        cairn_claims *claims, cairn_error *error)
{
    return check_token(access, hello->token, now, claims, error) &&
           (hello->player.size == 0 || claims->role == CAIRN_ROLE_PLAY ||
            name_player(access, hello->player, claims, error));
}

bool cairn_access_check_world(const cairn_access *access, const cairn_hello *hello,
                              const cairn_claims *claims, const char *default_world,
                              cairn_error *error)
{
    const cairn_text world = hello->world.size > 0 ? hello->world : cairn_text_of(default_world);
    if (claims->world[0] && !cairn_text_equals(world, claims->world)) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "the token is for the world %s, not for %s",
                          cairn_quote(cairn_text_of(claims->world)).text, cairn_quote(world).text);
    }
    const bool is_guest = access->key.size > 0 && hello->token.size == 0;
    return !is_guest || cairn_text_equals(world, default_world) ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN,
                      "a guest may join only the world %s: any other needs a token",
                      cairn_quote(cairn_text_of(default_world)).text);
}

cairn_sight cairn_access_sight(const cairn_claims *claims)
{
    const uint32_t usual =
        claims->role == CAIRN_ROLE_CONTROL ? CAIRN_ALL_LAYERS : CAIRN_DEFAULT_LAYERS;
    cairn_sight sight = {claims->has_layers ? claims->layers : usual, claims->radius};
    memcpy(sight.player, claims->player, sizeof sight.player);
    return sight;
}
