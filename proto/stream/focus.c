#include "proto/stream/focus.h"

#include "proto/value/writer.h"

#include <string.h>

/* Metres. No precision reaches this far. */
static const double FARTHEST = 1e9;

static bool refuse(const char *why, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, "%s", why);
}

static bool read_position(const msgpack_object *value, cairn_focus *focus, cairn_error *error)
{
    const cairn_position *at = &focus->position;
    focus->has_position = true;
    return (cairn_value_to_position(value, &focus->position) &&
            fmax(fabs(at->x), fmax(fabs(at->y), fabs(at->z))) <= FARTHEST) ||
           refuse("position: must be a list of 3 numbers, each within 1e9 of 0", error);
}

static bool read_body(const msgpack_object *value, cairn_focus *focus, cairn_error *error)
{
    cairn_text name;
    if (cairn_value_to_text(value, &name) && name.size <= CAIRN_MAX_FOCUS_NAME_SIZE &&
        !memchr(name.data, '\0', name.size)) {
        memcpy(focus->body_name, name.data, name.size);
    } else {
        cairn_value_to_uint(value, &focus->body);
    }
    return cairn_focus_has_body(focus) || refuse("body: must be a body's id or name", error);
}

bool cairn_focus_check_centre(const cairn_focus *focus, bool is_player, cairn_error *error)
{
    return focus->radius == 0 || focus->has_position || cairn_focus_has_body(focus) || is_player ||
           refuse("position: give either this or a body", error);
}

bool cairn_focus_read(const msgpack_object *map, bool is_player, cairn_focus *focus,
                      cairn_error *error)
{
    const msgpack_object *position = cairn_value_find(map, "position");
    const msgpack_object *body = cairn_value_find(map, "body");
    const msgpack_object *radius = cairn_value_find(map, "radius");
    *focus = (cairn_focus){0};
    if (!position && !body && !radius) {
        return true;
    }
    if (!cairn_value_to_real(radius, &focus->radius) || focus->radius <= 0) {
        return refuse(radius ? "radius: must be a number of metres above 0" : "radius: missing",
                      error);
    }
    if (position && body) {
        return refuse("body: give either this or a position", error);
    }
    if (position) {
        return read_position(position, focus, error);
    }
    return body ? read_body(body, focus, error) : cairn_focus_check_centre(focus, is_player, error);
}

void cairn_focus_write(cairn_buffer *out, const cairn_focus *focus, const char *op)
{
    const bool is_set = focus->radius > 0;
    const bool has_centre = is_set && (focus->has_position || cairn_focus_has_body(focus));
    cairn_write_map(out, (op ? 1U : 0U) + is_set + has_centre);
    if (op) {
        cairn_write_string(out, "op");
        cairn_write_string(out, op);
    }
    if (is_set) {
        cairn_write_string(out, "radius");
        cairn_write_real(out, focus->radius);
    }
    if (!has_centre) {
        return;
    }
    cairn_write_string(out, focus->has_position ? "position" : "body");
    if (focus->has_position) {
        cairn_write_position(out, focus->position);
    } else if (focus->body != CAIRN_NO_ID) {
        cairn_write_uint(out, focus->body);
    } else {
        cairn_write_string(out, focus->body_name);
    }
}

bool cairn_sight_narrow(cairn_sight *sight, const msgpack_object *map, cairn_error *error)
{
    const msgpack_object *radius = cairn_value_find(map, "radius");
    uint64_t layers = 0;
    double metres = 0;
    cairn_text player = cairn_text_of(NULL);
    if (!map) {
        return true;
    }
    if (!cairn_value_to_uint(cairn_value_find(map, "layers"), &layers) || layers > UINT32_MAX ||
        (radius && !(cairn_value_to_real(radius, &metres) && metres > 0 &&
                     cairn_value_to_text(cairn_value_find(map, "player"), &player) &&
                     player.size <= CAIRN_MAX_PLAYER_SIZE))) {
        return refuse("sight: must be a map with layers, and perhaps a radius and a player", error);
    }
    if (radius && sight->radius > 0) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                          "sight.radius: this client's token has a radius already");
    }
    sight->layers &= (uint32_t)layers;
    if (radius) {
        sight->radius = metres;
        memcpy(sight->player, player.data, player.size);
        sight->player[player.size] = '\0';
    }
    return true;
}

void cairn_sight_write(cairn_buffer *out, const cairn_sight *sight)
{
    cairn_write_map(out, sight->radius > 0 ? 3 : 1);
    cairn_write_string(out, "layers");
    cairn_write_uint(out, sight->layers);
    if (sight->radius > 0) {
        cairn_write_string(out, "radius");
        cairn_write_real(out, sight->radius);
        cairn_write_string(out, "player");
        cairn_write_string(out, sight->player);
    }
}
