#include "server/world/commands/observation.h"

#include "common/text/number.h"
#include "server/world/characters.h"
#include "server/world/definition/joint_axis.h"
#include "server/world/simulation/visibility.h"
#include "server/world/state.h"

/* Widens each float through its shortest decimal, so that `get` and cairn-sim give equal numbers.
 */
static void write_as_printed(cairn_buffer *out, const float *values, uint32_t count)
{
    cairn_write_array(out, count);
    for (uint32_t i = 0; i < count; i++) {
        msgpack_object real = {MSGPACK_OBJECT_FLOAT64,
                               .via.f64 = cairn_widen_as_printed(values[i])};
        cairn_write_value(out, &real);
    }
}

static void write_exact_position(cairn_buffer *out, cairn_position p)
{
    const double coordinates[] = {p.x, p.y, p.z};
    cairn_write_array(out, 3);
    for (size_t i = 0; i < 3; i++) {
        cairn_write_value(out,
                          &(msgpack_object){MSGPACK_OBJECT_FLOAT64, .via.f64 = coordinates[i]});
    }
}

void cairn_observe_body(cairn_buffer *out, const cairn_world *world, const cairn_sight *sight,
                        const cairn_simulation_body *live)
{
    const cairn_body_record body = cairn_simulation_record(world->sim, live);
    const cairn_body_state *state = &body.def.state;
    const cairn_quat q = state->pose.rotation;
    const cairn_vec3 v = state->velocity;
    const cairn_vec3 w = state->angular_velocity;
    cairn_name storage;
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_uint(cairn_map_key(&map, "id"), body.def.properties.tag);
    cairn_map_put_name(&map, "name", cairn_identity_name(body.identity, &storage));
    write_exact_position(cairn_map_key(&map, "position"), state->pose.position);
    write_as_printed(cairn_map_key(&map, "rotation"), (const float[]){q.x, q.y, q.z, q.w}, 4);
    write_as_printed(cairn_map_key(&map, "velocity"), (const float[]){v.x, v.y, v.z}, 3);
    write_as_printed(cairn_map_key(&map, "angular_velocity"), (const float[]){w.x, w.y, w.z}, 3);
    cairn_write_bool(cairn_map_key(&map, "asleep"), state->asleep);
    cairn_world_character character;
    if (cairn_world_get_character(world, body.def.properties.tag, &character) &&
        character.state.ground != CAIRN_NO_ID &&
        cairn_sight_shows(sight, world->sim, character.state.ground)) {
        cairn_write_uint(cairn_map_key(&map, "ground"), character.state.ground);
    }
    cairn_map_close(&map);
}

void cairn_observe_joint_summary(cairn_map_builder *map, const cairn_simulation *sim,
                                 const cairn_simulation_joint *joint)
{
    const cairn_joint_record record = cairn_simulation_joint_record(sim, joint->handle);
    const cairn_joint_frames *frames = &record.def.frames;
    cairn_write_uint(cairn_map_key(map, "id"), joint->id);
    cairn_map_put_name(map, "name", cairn_text_of(joint->name));
    cairn_write_string(cairn_map_key(map, "type"), CAIRN_JOINT_TYPE_NAMES[record.def.type]);
    cairn_write_uint(cairn_map_key(map, "a"), record.a);
    if (record.b != CAIRN_NO_ID) {
        cairn_write_uint(cairn_map_key(map, "b"), record.b);
    }
    cairn_write_vec3(cairn_map_key(map, "local_anchor_a"), frames->a.position);
    cairn_write_position(cairn_map_key(map, "local_anchor_b"), frames->b.position);
    cairn_write_vec3(cairn_map_key(map, "local_axis"),
                     quat_rotate(frames->a.rotation, (cairn_vec3){1, 0, 0}));
    if (record.def.type == CAIRN_JOINT_GENERIC || record.def.type == CAIRN_JOINT_WHEEL) {
        cairn_write_quat(cairn_map_key(map, "local_rotation_b"), frames->b.rotation);
    }
}

static void write_axis_states(cairn_map_builder *map, const cairn_joint_def *def,
                              const cairn_joint_state *state)
{
    for (cairn_axis i = 0; i < CAIRN_AXIS_COUNT; i++) {
        if (def->axes[i].unlocked) {
            cairn_map_builder axis =
                cairn_map_open(cairn_map_key(map, cairn_joint_axis_key(def->type, i)));
            cairn_write_float(cairn_map_key(&axis, "position"), state->axis_positions[i]);
            cairn_write_float(cairn_map_key(&axis, "speed"), state->axis_speeds[i]);
            cairn_map_close(&axis);
        }
    }
}

void cairn_observe_joint(cairn_buffer *out, const cairn_simulation *sim,
                         const cairn_simulation_joint *joint)
{
    const cairn_joint_state state = cairn_joint_get_state(sim->physics, joint->handle);
    const cairn_joint_def def = cairn_joint_get_def(sim->physics, joint->handle);
    cairn_map_builder map = cairn_map_open(out);
    cairn_observe_joint_summary(&map, sim, joint);
    cairn_write_float(cairn_map_key(&map, "position"), state.position);
    cairn_write_float(cairn_map_key(&map, "speed"), state.speed);
    if (def.type == CAIRN_JOINT_GENERIC) {
        cairn_map_builder axes = cairn_map_open(cairn_map_key(&map, "axes"));
        write_axis_states(&axes, &def, &state);
        cairn_map_close(&axes);
    } else {
        write_axis_states(&map, &def, &state);
    }
    cairn_write_vec3(cairn_map_key(&map, "force"), state.force);
    cairn_write_vec3(cairn_map_key(&map, "torque"), state.torque);
    cairn_map_close(&map);
}

void cairn_observe_body_briefly(cairn_buffer *out, const cairn_simulation *sim,
                                const cairn_simulation_body *live)
{
    const cairn_body_state state =
        cairn_body_get_state(sim->physics, cairn_simulation_handle(sim, live));
    const cairn_quat q = state.pose.rotation;
    const cairn_vec3 v = state.velocity;
    const cairn_vec3 w = state.angular_velocity;
    const float rest[] = {q.x, q.y, q.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z};
    const uint32_t count = sizeof rest / sizeof *rest;
    cairn_write_array(out, 3 + count);
    cairn_write_real(out, state.pose.position.x);
    cairn_write_real(out, state.pose.position.y);
    cairn_write_real(out, state.pose.position.z);
    for (uint32_t i = 0; i < count; i++) {
        cairn_write_float(out, rest[i]);
    }
}

void cairn_observe_joint_briefly(cairn_buffer *out, const cairn_simulation *sim,
                                 const cairn_simulation_joint *joint)
{
    const cairn_joint_state state = cairn_joint_get_state(sim->physics, joint->handle);
    cairn_write_array(out, 2);
    cairn_write_float(out, state.position);
    cairn_write_float(out, state.speed);
}
