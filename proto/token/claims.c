#include "proto/token/claims.h"

#include "common/os/memory.h"

#include <jansson.h>
#include <string.h>

/* Seconds by which an issuer's clock may be ahead. Many set `nbf` to their present. */
#define CLOCK_SKEW 30.0

#define OP_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* NULL if it is absent or null. */
static const json_t *claim(const json_t *all, const char *name)
{
    const json_t *value = json_object_get(all, name);
    return json_is_null(value) ? NULL : value;
}

static bool refuse(const char *name, const char *wanted, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "the token's claim \"%s\" must be %s", name,
                      wanted);
}

static bool check_times(const json_t *all, double now, cairn_error *error)
{
    const json_t *expires = claim(all, "exp");
    const json_t *begins = claim(all, "nbf");
    if (!json_is_number(expires) || (begins && !json_is_number(begins))) {
        return refuse(json_is_number(expires) ? "nbf" : "exp", "a Unix time in seconds", error);
    }
    if (now >= json_number_value(expires)) {
        return cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "the token expired %.4g s ago",
                          now - json_number_value(expires));
    }
    return !begins || now + CLOCK_SKEW >= json_number_value(begins) ||
           cairn_fail(error, CAIRN_ERROR_FORBIDDEN, "the token is not valid for another %.4g s",
                      json_number_value(begins) - now);
}

static bool read_role(const json_t *all, cairn_role *role, cairn_error *error)
{
    const json_t *value = claim(all, "role");
    const msgpack_object word = {
        MSGPACK_OBJECT_STR,
        .via.str = {(uint32_t)json_string_length(value), json_string_value(value)}};
    for (*role = 0; word.via.str.ptr && *role < CAIRN_ROLE_COUNT; (*role)++) {
        if (cairn_value_is_word(&word, CAIRN_ROLE_NAMES[*role])) {
            return true;
        }
    }
    return refuse("role", "\"view\", \"play\" or \"control\"", error);
}

static bool read_player(const json_t *all, cairn_claims *claims, cairn_error *error)
{
    const cairn_text name = cairn_text_of(json_string_value(claim(all, "sub")));
    if (name.size == 0) {
        return refuse("sub", "the player's name, as a string", error);
    }
    if (!cairn_player_name_check(name, error)) {
        error->code = CAIRN_ERROR_FORBIDDEN;
        cairn_error_prefix(error, "the token's claim \"sub\": ");
        return false;
    }
    memcpy(claims->player, name.data, name.size);
    return strncmp(claims->player, CAIRN_GUEST_PREFIX, strlen(CAIRN_GUEST_PREFIX)) != 0 ||
           refuse("sub", "a name that does not begin with \"" CAIRN_GUEST_PREFIX "\"", error);
}

static bool read_ops(const json_t *all, cairn_claims *claims, cairn_error *error)
{
    const json_t *list = claim(all, "ops");
    bool is_sound = !list || json_is_array(list);
    size_t used = 0;
    for (size_t i = 0; is_sound && i < json_array_size(list); i++) {
        const cairn_text op = cairn_text_of(json_string_value(json_array_get(list, i)));
        is_sound = op.size > 0 && strspn(op.data, OP_LETTERS) == op.size &&
                   used + op.size < CAIRN_MAX_OPS_SIZE;
        if (is_sound) {
            memcpy(claims->ops + used, op.data, op.size);
            used += op.size;
            claims->ops[used++] = ' ';
        }
    }
    return is_sound || refuse("ops", "a short list of the names of ops", error);
}

static bool read_restrictions(const json_t *all, cairn_claims *claims, cairn_error *error)
{
    const json_t *world = claim(all, "world");
    const json_t *layers = claim(all, "layers");
    const json_t *radius = claim(all, "radius");
    const cairn_text name = cairn_text_of(json_string_value(world));
    const double bits = json_is_number(layers) ? json_number_value(layers) : -1;
    if (world && (name.size == 0 || name.size > CAIRN_MAX_WORLD_SIZE)) {
        return refuse("world", "a world's name", error);
    }
    if (layers && (bits < 0 || bits > UINT32_MAX || bits != floor(bits))) {
        return refuse("layers", "an integer of 32 bits", error);
    }
    memcpy(claims->world, name.data, name.size);
    claims->has_layers = layers != NULL;
    claims->layers = layers ? (uint32_t)bits : 0;
    claims->radius = json_number_value(radius);
    return !radius || claims->radius > 0 || refuse("radius", "a number of metres above 0", error);
}

static bool read_claims(const json_t *all, cairn_claims *claims, cairn_error *error)
{
    *claims = (cairn_claims){0};
    return read_role(all, &claims->role, error) &&
           (claims->role != CAIRN_ROLE_PLAY || read_player(all, claims, error)) &&
           read_ops(all, claims, error) && read_restrictions(all, claims, error);
}

bool cairn_claims_verify(cairn_text token, const cairn_token *key, double now, cairn_claims *claims,
                         cairn_error *error)
{
    json_t *all = cairn_jwt_verify(token, key, error);
    const bool is_valid = all && check_times(all, now, error) && read_claims(all, claims, error);
    json_decref(all);
    return is_valid;
}

static json_t *split_ops(const char *ops)
{
    json_t *list = json_array();
    for (ops += strspn(ops, ", "); *ops; ops += strspn(ops, ", ")) {
        const size_t size = strcspn(ops, ", ");
        json_array_append_new(list, json_stringn_nocheck(ops, size));
        ops += size;
    }
    return list;
}

bool cairn_claims_sign(cairn_buffer *out, const cairn_token *key,
                       const cairn_token_request *request, cairn_error *error)
{
    if (request->world && !cairn_world_name_check(cairn_text_of(request->world), error)) {
        return false;
    }
    json_t *all =
        json_pack("{s:s, s:s*, s:o*, s:I, s:s*}", "role", CAIRN_ROLE_NAMES[request->role], "sub",
                  request->player, "ops", request->ops ? split_ops(request->ops) : NULL, "exp",
                  (json_int_t)ceil(request->expires), "world", request->world);
    if (all && request->layers != 0) {
        json_object_set_new(all, "layers", json_integer(request->layers));
    }
    if (all && request->radius != 0) {
        json_object_set_new(all, "radius", json_real(request->radius));
    }
    cairn_claims claims;
    const bool is_sound =
        all ? read_claims(all, &claims, error) : refuse("sub", "UTF-8 text", error);
    if (is_sound) {
        cairn_jwt_sign(out, key, all);
    }
    json_decref(all);
    if (out->failed) {
        cairn_out_of_memory();
    }
    return is_sound;
}
