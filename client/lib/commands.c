/* The typed commands. Each builds a map, and hands it to cairn_client_send. */
#include "client/lib/instance.h"
#include "client/lib/messages/command.h"
#include "client/lib/messages/values.h"
#include "proto/value/document.h"

/* `out` is a zeroed buffer, which `finish` frees. */
static cairn_map_writer begin(cairn_buffer *out, const char *op)
{
    cairn_map_writer map = cairn_map_writer_begin(out);
    cairn_write_string(cairn_map_writer_key(&map, "op"), op);
    return map;
}

static cairn_map_writer begin_on(cairn_buffer *out, const char *op, const char *key, uint64_t id)
{
    cairn_map_writer map = begin(out, op);
    cairn_write_uint(cairn_map_writer_key(&map, key), id);
    return map;
}

static cairn_client_code finish(cairn_client *client, cairn_map_writer map, uint64_t *request)
{
    cairn_map_writer_end(&map);
    const cairn_client_value command = {map.out->data, map.out->size};
    const cairn_client_code code =
        map.out->failed ? CAIRN_CLIENT_NO_MEMORY : cairn_client_send(client, command, request);
    cairn_buffer_free(map.out);
    return code;
}

static cairn_client_code refuse(cairn_map_writer map, uint64_t *request)
{
    if (request) {
        *request = 0;
    }
    cairn_buffer_free(map.out);
    return CAIRN_CLIENT_BAD_REQUEST;
}

static void put_real(cairn_map_writer *map, const char *key, double value)
{
    cairn_write_real(cairn_map_writer_key(map, key), value);
}

cairn_client_code cairn_client_spawn(cairn_client *client, const cairn_client_new_body *body,
                                     uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "spawn");
    return cairn_write_new_body(cairn_map_writer_key(&map, "body"), body)
               ? finish(client, map, request)
               : refuse(map, request);
}

cairn_client_code cairn_client_remove(cairn_client *client, uint64_t body, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "remove", "body", body), request);
}

cairn_client_code cairn_client_wake(cairn_client *client, uint64_t body, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "wake", "body", body), request);
}

cairn_client_code cairn_client_teleport(cairn_client *client, uint64_t body,
                                        const cairn_client_vector *position,
                                        const cairn_client_rotation *rotation, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "teleport", "body", body);
    cairn_map_writer_vector(&map, "position", position);
    cairn_map_writer_rotation(&map, "rotation", rotation);
    return finish(client, map, request);
}

cairn_client_code cairn_client_set_velocity(cairn_client *client, uint64_t body,
                                            const cairn_client_vector *velocity,
                                            const cairn_client_vector *angular_velocity,
                                            uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "set_velocity", "body", body);
    cairn_map_writer_vector(&map, "velocity", velocity);
    cairn_map_writer_vector(&map, "angular_velocity", angular_velocity);
    return finish(client, map, request);
}

cairn_client_code cairn_client_impulse(cairn_client *client, uint64_t body,
                                       cairn_client_vector impulse,
                                       const cairn_client_vector *point, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "impulse", "body", body);
    cairn_map_writer_vector(&map, "impulse", &impulse);
    cairn_map_writer_vector(&map, "point", point);
    return finish(client, map, request);
}

cairn_client_code cairn_client_force(cairn_client *client, uint64_t body,
                                     const cairn_client_vector *force,
                                     const cairn_client_vector *torque, double seconds,
                                     uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "force", "body", body);
    cairn_map_writer_vector(&map, "force", force);
    cairn_map_writer_vector(&map, "torque", torque);
    put_real(&map, "seconds", seconds);
    return finish(client, map, request);
}

cairn_client_code cairn_client_force_at(cairn_client *client, uint64_t body,
                                        cairn_client_vector force, cairn_client_vector point,
                                        double seconds, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "force", "body", body);
    cairn_map_writer_vector(&map, "force", &force);
    cairn_map_writer_vector(&map, "point", &point);
    put_real(&map, "seconds", seconds);
    return finish(client, map, request);
}

cairn_client_code cairn_client_move_to(cairn_client *client, uint64_t body,
                                       const cairn_client_vector *position,
                                       const cairn_client_rotation *rotation, double seconds,
                                       uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "move_to", "body", body);
    cairn_map_writer_vector(&map, "position", position);
    cairn_map_writer_rotation(&map, "rotation", rotation);
    put_real(&map, "seconds", seconds);
    return finish(client, map, request);
}

cairn_client_code cairn_client_set_gravity(cairn_client *client, cairn_client_vector gravity,
                                           uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "set_gravity");
    cairn_map_writer_vector(&map, "gravity", &gravity);
    return finish(client, map, request);
}

cairn_client_code cairn_client_explode(cairn_client *client, cairn_client_vector position,
                                       double radius, double speed, uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "explode");
    cairn_map_writer_vector(&map, "position", &position);
    put_real(&map, "radius", radius);
    put_real(&map, "speed", speed);
    return finish(client, map, request);
}

cairn_client_code cairn_client_add_joint(cairn_client *client, const cairn_client_new_joint *joint,
                                         uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "add_joint");
    return cairn_write_new_joint(cairn_map_writer_key(&map, "joint"), joint)
               ? finish(client, map, request)
               : refuse(map, request);
}

cairn_client_code cairn_client_remove_joint(cairn_client *client, uint64_t joint, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "remove_joint", "joint", joint), request);
}

cairn_client_code cairn_client_set_motor(cairn_client *client, uint64_t joint, double speed,
                                         double max_force, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "set_motor", "joint", joint);
    put_real(&map, "speed", speed);
    put_real(&map, "max_force", max_force);
    return finish(client, map, request);
}

cairn_client_code cairn_client_set_servo(cairn_client *client, uint64_t joint, double target,
                                         double speed, double max_force, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "set_joint", "joint", joint);
    cairn_map_writer motor = cairn_map_writer_begin(cairn_map_writer_key(&map, "motor"));
    put_real(&motor, "target", target);
    put_real(&motor, "speed", speed);
    put_real(&motor, "max_force", max_force);
    cairn_map_writer_end(&motor);
    return finish(client, map, request);
}

cairn_client_code cairn_client_set_joint(cairn_client *client, uint64_t joint,
                                         cairn_client_value keys, uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "set_joint", "joint", joint);
    return cairn_map_writer_end_with(&map, keys) ? finish(client, map, request)
                                                 : refuse(map, request);
}

cairn_client_code cairn_client_grab(cairn_client *client, uint64_t body, cairn_client_vector point,
                                    uint64_t *request)
{
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "grab", "body", body);
    cairn_map_writer_vector(&map, "point", &point);
    return finish(client, map, request);
}

cairn_client_code cairn_client_drag(cairn_client *client, cairn_client_vector target,
                                    uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "drag");
    cairn_map_writer_vector(&map, "target", &target);
    return finish(client, map, request);
}

cairn_client_code cairn_client_release(cairn_client *client, uint64_t *request)
{
    return finish(client, begin(&(cairn_buffer){0}, "release"), request);
}

cairn_client_code cairn_client_pause(cairn_client *client, uint64_t *request)
{
    return finish(client, begin(&(cairn_buffer){0}, "pause"), request);
}

cairn_client_code cairn_client_resume(cairn_client *client, uint64_t *request)
{
    return finish(client, begin(&(cairn_buffer){0}, "resume"), request);
}

cairn_client_code cairn_client_step(cairn_client *client, uint32_t ticks, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "step", "ticks", ticks), request);
}

static bool put_ids(cairn_map_writer *map, const char *key, const uint64_t *ids, size_t count)
{
    cairn_write_array(cairn_map_writer_key(map, key), (uint32_t)count);
    for (size_t i = 0; ids && i < count; i++) {
        cairn_write_uint(map->out, ids[i]);
    }
    return ids || count == 0;
}

static bool put_commands(cairn_map_writer *map, const cairn_client_value *commands, size_t count)
{
    cairn_write_array(cairn_map_writer_key(map, "commands"), (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        cairn_bytes rest =
            commands ? (cairn_bytes){commands[i].data, commands[i].size} : (cairn_bytes){0};
        cairn_bytes command;
        if (!rest.data || !cairn_bytes_take_value(&rest, &command) || rest.size > 0) {
            return false;
        }
        cairn_buffer_append(map->out, command.data, command.size);
    }
    return true;
}

cairn_client_code cairn_client_step_with(cairn_client *client, const cairn_client_lockstep *step,
                                         uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "step");
    if (!step || step->struct_size < sizeof *step ||
        !put_commands(&map, step->commands, step->command_count)) {
        return refuse(map, request);
    }
    cairn_write_uint(cairn_map_writer_key(&map, "ticks"), step->ticks);
    cairn_map_writer observe = cairn_map_writer_begin(cairn_map_writer_key(&map, "observe"));
    if (step->brief) {
        cairn_write_bool(cairn_map_writer_key(&observe, "brief"), true);
    }
    const bool is_sound = put_ids(&observe, "bodies", step->bodies, step->body_count) &&
                          put_ids(&observe, "joints", step->joints, step->joint_count);
    cairn_map_writer_end(&observe);
    return is_sound ? finish(client, map, request) : refuse(map, request);
}

static cairn_client_code send_named(cairn_client *client, const char *op, const char *key,
                                    const char *name, uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, op);
    if (!name) {
        return refuse(map, request);
    }
    cairn_write_string(cairn_map_writer_key(&map, key), name);
    return finish(client, map, request);
}

cairn_client_code cairn_client_save(cairn_client *client, const char *slot, uint64_t *request)
{
    return send_named(client, "save", "slot", slot, request);
}

cairn_client_code cairn_client_restore(cairn_client *client, const char *slot, uint64_t *request)
{
    return send_named(client, "restore", "slot", slot, request);
}

cairn_client_code cairn_client_forget(cairn_client *client, const char *slot, uint64_t *request)
{
    return send_named(client, "forget", "slot", slot, request);
}

cairn_client_code cairn_client_reset(cairn_client *client, uint64_t *request)
{
    return finish(client, begin(&(cairn_buffer){0}, "reset"), request);
}

cairn_client_code cairn_client_get(cairn_client *client, uint64_t body, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "get", "body", body), request);
}

cairn_client_code cairn_client_get_named(cairn_client *client, const char *name, uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "get");
    if (!name) {
        return refuse(map, request);
    }
    cairn_write_string(cairn_map_writer_key(&map, "body"), name);
    return finish(client, map, request);
}

cairn_client_code cairn_client_get_joint(cairn_client *client, uint64_t joint, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "get_joint", "joint", joint), request);
}

cairn_client_code cairn_client_contacts(cairn_client *client, uint64_t body, uint64_t *request)
{
    return finish(client, begin_on(&(cairn_buffer){0}, "contacts", "body", body), request);
}

cairn_client_code cairn_client_raycast(cairn_client *client, cairn_client_vector origin,
                                       cairn_client_vector direction, double distance,
                                       uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "raycast");
    cairn_map_writer_vector(&map, "origin", &origin);
    cairn_map_writer_vector(&map, "direction", &direction);
    put_real(&map, "distance", distance);
    return finish(client, map, request);
}

/* Release 0.1.0 would refuse `time` as an unknown key, which says less. */
cairn_client_code cairn_client_cast_rewound(cairn_client *client, const cairn_client_cast *cast,
                                            double time, uint64_t *request)
{
    cairn_map_writer map = cairn_map_writer_begin(&(cairn_buffer){0});
    if (!(client->receiver.position.welcome.features & CAIRN_FEATURE_REWIND)) {
        refuse(map, request);
        return CAIRN_CLIENT_UNSUPPORTED;
    }
    put_real(&map, "time", time);
    return cairn_put_cast(&map, cast) ? finish(client, map, request) : refuse(map, request);
}

cairn_client_code cairn_client_move(cairn_client *client, const cairn_client_input *input,
                                    uint64_t *request)
{
    cairn_client_input move = CAIRN_CLIENT_INPUT_INIT;
    const bool is_sized = cairn_copy_sized(&move, sizeof move, input);
    cairn_map_writer map = begin_on(&(cairn_buffer){0}, "move", "body", move.body);
    cairn_map_writer_vector(&map, "direction", &move.direction);
    cairn_write_bool(cairn_map_writer_key(&map, "jump"), move.jump);
    if (move.has_facing) {
        put_real(&map, "facing", move.facing);
    }
    return is_sized ? finish(client, map, request) : refuse(map, request);
}

cairn_client_code cairn_client_message(cairn_client *client, cairn_client_value data,
                                       const char *to, uint64_t *request)
{
    cairn_map_writer map = begin(&(cairn_buffer){0}, "message");
    return cairn_put_message(&map, data, to) ? finish(client, map, request) : refuse(map, request);
}

cairn_client_code cairn_client_message_text(cairn_client *client, const char *text, const char *to,
                                            uint64_t *request)
{
    cairn_buffer data = {0};
    if (text) {
        cairn_write_string(&data, text);
    }
    const cairn_client_value value = {data.data, data.failed ? 0 : data.size};
    const cairn_client_code code = cairn_client_message(client, value, to, request);
    const bool has_failed = data.failed;
    cairn_buffer_free(&data);
    return has_failed ? CAIRN_CLIENT_NO_MEMORY : code;
}

cairn_client_code cairn_client_kick(cairn_client *client, const char *player, uint64_t *request)
{
    return send_named(client, "kick", "player", player, request);
}

cairn_client_code cairn_client_status(cairn_client *client, uint64_t *request)
{
    return finish(client, begin(&(cairn_buffer){0}, "status"), request);
}

cairn_client_code cairn_client_subscribe(cairn_client *client, uint32_t types, uint64_t *request)
{
    types &= ((uint32_t)CAIRN_CLIENT_EVENT_DIVERGED << 1) - 1;
    cairn_map_writer map = begin(&(cairn_buffer){0}, types == 0 ? "unsubscribe" : "subscribe");
    if (types != 0) {
        cairn_write_array(cairn_map_writer_key(&map, "events"),
                          (uint32_t)__builtin_popcount(types));
    }
    for (uint32_t bit = 0; types >> bit != 0; bit++) {
        if (types >> bit & 1) {
            cairn_write_string(map.out, cairn_client_event_name(bit));
        }
    }
    return finish(client, map, request);
}
