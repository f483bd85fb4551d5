#include "proto/stream/play.h"

#include "proto/stream/message_fields.h"

#include <float.h>

void cairn_input_write(cairn_buffer *out, const cairn_input *input)
{
    const bool has_body = input->body != CAIRN_NO_ID;
    const size_t start = cairn_message_begin(out, CAIRN_MESSAGE_INPUT,
                                             2U + input->jump + input->has_facing + has_body);
    cairn_write_uint(cairn_message_key(out, "seq"), input->seq);
    cairn_write_vec3(cairn_message_key(out, "direction"), input->direction);
    if (input->jump) {
        cairn_write_bool(cairn_message_key(out, "jump"), true);
    }
    if (input->has_facing) {
        cairn_write_float(cairn_message_key(out, "facing"), input->facing);
    }
    if (has_body) {
        cairn_write_uint(cairn_message_key(out, "body"), input->body);
    }
    cairn_frame_end(out, start);
}

static bool to_float(const msgpack_object *value, float *result)
{
    double real = 0;
    if (!cairn_value_to_real(value, &real) || fabs(real) > FLT_MAX) {
        return false;
    }
    *result = (float)real;
    return true;
}

bool cairn_input_read(const cairn_message *message, cairn_input *input, cairn_text *name,
                      cairn_error *error)
{
    const msgpack_object *jump = cairn_message_field(message, "jump");
    const msgpack_object *facing = cairn_message_field(message, "facing");
    const msgpack_object *body = cairn_message_field(message, "body");
    *input = (cairn_input){.has_facing = facing != NULL};
    *name = cairn_text_of(NULL);
    if (!cairn_value_to_uint(cairn_message_field(message, "seq"), &input->seq) || input->seq == 0 ||
        input->seq > CAIRN_MAX_INPUT_SEQ) {
        return cairn_message_refuse(message, "seq", "an integer from 1 to 2^53", error);
    }
    if (!cairn_value_to_vec3(cairn_message_field(message, "direction"), &input->direction)) {
        return cairn_message_refuse(message, "direction", "three finite numbers", error);
    }
    return (!jump || cairn_value_to_bool(jump, &input->jump) ||
            cairn_message_refuse(message, "jump", "a boolean", error)) &&
           (!facing || to_float(facing, &input->facing) ||
            cairn_message_refuse(message, "facing", "a finite number", error)) &&
           (!body || cairn_value_to_uint(body, &input->body) || cairn_value_to_text(body, name) ||
            cairn_message_refuse(message, "body", "an id or a name", error));
}

static void write_unless_zero(cairn_buffer *out, const char *key, cairn_vec3 vector)
{
    if (!vec3_is_zero(vector)) {
        cairn_write_vec3(cairn_message_key(out, key), vector);
    }
}

void cairn_own_write(cairn_buffer *out, const cairn_own *own)
{
    const bool has_repeats = own->inputs.repeats > 0;
    const bool has_teleports = own->teleports > 0;
    const bool has_ground = own->ground != CAIRN_NO_ID;
    const uint32_t vectors = 3U - vec3_is_zero(own->ground_velocity) -
                             vec3_is_zero(own->ground_normal) - vec3_is_zero(own->gravity);
    const size_t start = cairn_message_begin(
        out, CAIRN_MESSAGE_OWN, 8U + has_repeats + has_teleports + 3U * has_ground + vectors);
    cairn_write_uint(cairn_message_key(out, "body"), own->body);
    cairn_write_uint(cairn_message_key(out, "seq"), own->inputs.seq);
    if (has_repeats) {
        cairn_write_uint(cairn_message_key(out, "repeats"), own->inputs.repeats);
    }
    cairn_write_int(cairn_message_key(out, "buffered"), own->inputs.buffered);
    cairn_write_uint(cairn_message_key(out, "epoch"), own->epoch);
    cairn_write_uint(cairn_message_key(out, "tick"), own->tick);
    cairn_write_position(cairn_message_key(out, "position"), own->pose.position);
    cairn_write_quat(cairn_message_key(out, "rotation"), own->pose.rotation);
    cairn_write_vec3(cairn_message_key(out, "velocity"), own->velocity);
    if (has_teleports) {
        cairn_write_uint(cairn_message_key(out, "teleports"), own->teleports);
    }
    if (has_ground) {
        cairn_write_uint(cairn_message_key(out, "ground"), own->ground);
        cairn_write_position(cairn_message_key(out, "ground_position"), own->ground_pose.position);
        cairn_write_quat(cairn_message_key(out, "ground_rotation"), own->ground_pose.rotation);
    }
    write_unless_zero(out, "ground_velocity", own->ground_velocity);
    write_unless_zero(out, "ground_normal", own->ground_normal);
    write_unless_zero(out, "gravity", own->gravity);
    cairn_frame_end(out, start);
}

static bool read_pose(const cairn_message *message, const char *position, const char *rotation,
                      cairn_pose *pose, cairn_error *error)
{
    return (cairn_value_to_position(cairn_message_field(message, position), &pose->position) ||
            cairn_message_refuse(message, position, "three finite numbers", error)) &&
           (cairn_value_to_quat(cairn_message_field(message, rotation), &pose->rotation) ||
            cairn_message_refuse(message, rotation, "four finite numbers", error));
}

static bool read_optional_vector(const cairn_message *message, const char *key, cairn_vec3 *vector,
                                 cairn_error *error)
{
    const msgpack_object *value = cairn_message_field(message, key);
    return !value || cairn_value_to_vec3(value, vector) ||
           cairn_message_refuse(message, key, "three finite numbers", error);
}

/* Zero if it is absent. */
static double read_count(const cairn_message *message, const char *key, double low)
{
    double count = 0;
    cairn_value_to_real(cairn_message_field(message, key), &count);
    return fmin(fmax(count, low), INT32_MAX);
}

bool cairn_own_read(const cairn_message *message, cairn_own *own, cairn_error *error)
{
    *own = (cairn_own){.inputs.repeats = (uint32_t)read_count(message, "repeats", 0),
                       .inputs.buffered = (int32_t)read_count(message, "buffered", INT32_MIN),
                       .teleports = (uint32_t)read_count(message, "teleports", 0)};
    cairn_value_to_uint(cairn_message_field(message, "ground"), &own->ground);
    return cairn_message_read_uint(message, "body", &own->body, error) &&
           cairn_message_read_uint(message, "seq", &own->inputs.seq, error) &&
           cairn_message_read_uint(message, "epoch", &own->epoch, error) &&
           cairn_message_read_uint(message, "tick", &own->tick, error) &&
           read_pose(message, "position", "rotation", &own->pose, error) &&
           (cairn_value_to_vec3(cairn_message_field(message, "velocity"), &own->velocity) ||
            cairn_message_refuse(message, "velocity", "three finite numbers", error)) &&
           read_optional_vector(message, "ground_velocity", &own->ground_velocity, error) &&
           read_optional_vector(message, "ground_normal", &own->ground_normal, error) &&
           read_optional_vector(message, "gravity", &own->gravity, error) &&
           (own->ground == CAIRN_NO_ID ||
            read_pose(message, "ground_position", "ground_rotation", &own->ground_pose, error));
}
