#include "client/ctl/compose.h"

#include "proto/value/writer.h"

#include <string.h>

bool cairn_ctl_compose(cairn_ctl_call *call, cairn_buffer *command)
{
    const cairn_ctl_action *action = call->arguments.subcommand->action;
    cairn_ctl_builder builder = {0};
    cairn_ctl_builder_text(&builder, "op", action->op);
    if (action->add_keys) {
        action->add_keys(&builder, call);
    }
    call->misused = !cairn_ctl_builder_finish(&builder, command, &call->error);
    return !call->misused;
}

void cairn_ctl_keys_of_body(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_key(builder, "body");
    cairn_ctl_builder_write_body(builder, call->arguments.operands[0]);
}

/* From a type and its sizes. With no sizes the shape is a metre across. */
static void add_shape(cairn_ctl_builder *shape, const cairn_arguments *arguments)
{
    static const char *const UNIT_SIZES[] = {"0.5", "1"};
    const char *type = arguments->operands[0];
    const uint32_t size_count = arguments->operand_count - 1;
    const char *const *sizes = size_count > 0 ? arguments->operands + 1 : UNIT_SIZES;
    const bool has_length = strcmp(type, "capsule") == 0 || strcmp(type, "cylinder") == 0;

    cairn_ctl_builder_text(shape, "type", type);
    if (strcmp(type, "box") == 0 && size_count == 3) {
        cairn_ctl_builder_vector(shape, "size", sizes);
    } else if (strcmp(type, "box") == 0 && size_count <= 1) {
        const char *edge = size_count > 0 ? sizes[0] : "1";
        cairn_ctl_builder_vector(shape, "size", (const char *const[]){edge, edge, edge});
    } else if (strcmp(type, "sphere") == 0 && size_count <= 1) {
        cairn_ctl_builder_real(shape, "radius", sizes[0]);
    } else if (has_length && (size_count == 0 || size_count == 2)) {
        cairn_ctl_builder_real(shape, "radius", sizes[0]);
        cairn_ctl_builder_real(shape, "length", sizes[1]);
    } else {
        cairn_ctl_builder_fail(shape, "the shape must be sphere [RADIUS], box [EDGE | X Y Z], "
                                      "capsule [RADIUS LENGTH] or cylinder [RADIUS LENGTH]");
    }
}

void cairn_ctl_keys_of_spawn(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const cairn_ctl_keys *keys = &call->settings.keys;
    cairn_ctl_builder shape = {0};
    add_shape(&shape, &call->arguments);

    cairn_ctl_builder body = {0};
    cairn_ctl_builder_nest(&body, "shape", &shape);
    cairn_ctl_builder_text(&body, "name", keys->name);
    cairn_ctl_builder_text(&body, "owner", keys->owner);
    cairn_ctl_builder_real(&body, "layers", keys->layers);
    cairn_ctl_builder_text(&body, "type", keys->type);
    cairn_ctl_builder_text(&body, "color", keys->color);
    cairn_ctl_builder_list(&body, "position", keys->position, 3);
    cairn_ctl_builder_list(&body, "rotation", keys->rotation, 4);
    cairn_ctl_builder_list(&body, "velocity", keys->velocity, 3);
    cairn_ctl_builder_list(&body, "angular_velocity", keys->angular_velocity, 3);
    cairn_ctl_builder_real(&body, "mass", keys->mass);
    cairn_ctl_builder_real(&body, "density", keys->density);
    cairn_ctl_builder_list(&body, "center_of_mass", keys->center_of_mass, 3);
    cairn_ctl_builder_list(&body, "inertia", keys->inertia, 3);
    cairn_ctl_builder_list(&body, "inertia_rotation", keys->inertia_rotation, 4);
    cairn_ctl_builder_real(&body, "gravity_scale", keys->gravity_scale);
    cairn_ctl_builder_real(&body, "friction", keys->friction);
    cairn_ctl_builder_real(&body, "restitution", keys->restitution);
    cairn_ctl_builder_list(&body, "surface_velocity", keys->surface_velocity, 3);
    cairn_ctl_builder_nest(builder, "body", &body);
}

/* For "BODY X Y Z". */
static void add_body_and_vector(cairn_ctl_builder *builder, const cairn_ctl_call *call,
                                const char *key)
{
    cairn_ctl_keys_of_body(builder, call);
    cairn_ctl_builder_vector(builder, key, call->arguments.operands + 1);
}

/* For "BODY [X Y Z]", where a flag may stand in for the vector. */
static void require_vector_or(cairn_ctl_builder *builder, const cairn_ctl_call *call,
                              const char *flag_value, const char *flag)
{
    if (call->arguments.operand_count == 1 && !flag_value) {
        cairn_ctl_builder_fail(builder, "%s needs X Y Z, or --%s, or both",
                               call->arguments.subcommand->name, flag);
    }
}

void cairn_ctl_keys_of_teleport(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const char *rotation = call->settings.keys.rotation;
    require_vector_or(builder, call, rotation, "rotation");
    add_body_and_vector(builder, call, "position");
    cairn_ctl_builder_list(builder, "rotation", rotation, 4);
}

void cairn_ctl_keys_of_velocity(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const char *angular_velocity = call->settings.keys.angular_velocity;
    require_vector_or(builder, call, angular_velocity, "angular-velocity");
    add_body_and_vector(builder, call, "velocity");
    cairn_ctl_builder_list(builder, "angular_velocity", angular_velocity, 3);
}

void cairn_ctl_keys_of_impulse(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    add_body_and_vector(builder, call, "impulse");
    cairn_ctl_builder_list(builder, "point", call->settings.keys.point, 3);
}

void cairn_ctl_keys_of_force(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const cairn_ctl_keys *keys = &call->settings.keys;
    require_vector_or(builder, call, keys->torque, "torque");
    add_body_and_vector(builder, call, "force");
    cairn_ctl_builder_list(builder, "point", keys->point, 3);
    cairn_ctl_builder_list(builder, "torque", keys->torque, 3);
    cairn_ctl_builder_real(builder, "seconds", keys->seconds);
}

void cairn_ctl_keys_of_move_to(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_keys_of_teleport(builder, call);
    cairn_ctl_builder_real(builder, "seconds", call->settings.keys.seconds);
}

static void add_assignments(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    for (uint32_t i = 1; i < call->arguments.operand_count; i++) {
        cairn_ctl_builder_assignment(builder, call->arguments.operands[i]);
    }
}

void cairn_ctl_keys_of_set(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_keys_of_body(builder, call);
    add_assignments(builder, call);
}

void cairn_ctl_keys_of_joint(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_key(builder, "joint");
    cairn_ctl_builder_write_body(builder, call->arguments.operands[0]);
}

void cairn_ctl_keys_of_set_joint(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_keys_of_joint(builder, call);
    add_assignments(builder, call);
}

void cairn_ctl_keys_of_gravity(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_vector(builder, "gravity", call->arguments.operands);
}

void cairn_ctl_keys_of_explode(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_vector(builder, "position", call->arguments.operands);
    cairn_ctl_builder_real(builder, "radius", call->settings.keys.radius);
    cairn_ctl_builder_real(builder, "speed", call->settings.keys.speed);
}

void cairn_ctl_keys_of_raycast(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_vector(builder, "origin", call->arguments.operands);
    cairn_ctl_builder_vector(builder, "direction", call->arguments.operands + 3);
    cairn_ctl_builder_real(builder, "distance", call->settings.keys.distance);
    cairn_ctl_builder_real(builder, "time", call->settings.keys.time);
}

void cairn_ctl_keys_of_move(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    add_body_and_vector(builder, call, "direction");
    cairn_ctl_builder_real(builder, "facing", call->settings.keys.facing);
    if (call->settings.keys.jump) {
        cairn_write_bool(cairn_ctl_builder_key(builder, "jump"), true);
    }
}

void cairn_ctl_keys_of_message(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_json(builder, "data", call->arguments.operands[0]);
    cairn_ctl_builder_text(builder, "to", call->settings.keys.to);
}

void cairn_ctl_keys_of_kick(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const char *player = call->arguments.operands[0];
    if (!player == !call->settings.keys.client) {
        cairn_ctl_builder_fail(builder, "kick needs either PLAYER or --client");
    }
    cairn_ctl_builder_text(builder, "player", player);
    cairn_ctl_builder_whole(builder, "client", call->settings.keys.client);
}

static void add_references(cairn_ctl_builder *builder, const char *key,
                           const cairn_option_list *words)
{
    cairn_write_array(cairn_ctl_builder_key(builder, key), words->count);
    for (uint32_t i = 0; i < words->count; i++) {
        cairn_ctl_builder_write_body(builder, words->items[i]);
    }
}

void cairn_ctl_keys_of_step(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const cairn_ctl_keys *keys = &call->settings.keys;
    const char *ticks = call->arguments.operands[0];
    cairn_ctl_builder_whole(builder, "ticks", ticks ? ticks : "1");
    cairn_ctl_builder_json(builder, "commands", keys->commands);
    if (keys->observed_bodies.count + keys->observed_joints.count > 0) {
        cairn_ctl_builder observe = {0};
        add_references(&observe, "bodies", &keys->observed_bodies);
        add_references(&observe, "joints", &keys->observed_joints);
        cairn_ctl_builder_nest(builder, "observe", &observe);
    }
}

void cairn_ctl_keys_of_slot(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    cairn_ctl_builder_text(builder, "slot", call->arguments.operands[0]);
}

void cairn_ctl_keys_of_subscribe(cairn_ctl_builder *builder, const cairn_ctl_call *call)
{
    const cairn_arguments *arguments = &call->arguments;
    if (arguments->operand_count > 0) {
        cairn_write_array(cairn_ctl_builder_key(builder, "events"), arguments->operand_count);
        for (uint32_t i = 0; i < arguments->operand_count; i++) {
            cairn_ctl_builder_write_text(builder, arguments->operands[i]);
        }
    }
    if (call->settings.body) {
        cairn_write_array(cairn_ctl_builder_key(builder, "bodies"), 1);
        cairn_ctl_builder_write_body(builder, call->settings.body);
    }
    cairn_ctl_builder_real(builder, "min_impulse", call->settings.keys.min_impulse);
}
