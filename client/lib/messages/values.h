/* Between the public header's small types and the project's own. */
#pragma once

#include "common/containers/buffer.h"
#include "common/math/quat.h"

#include <cairn/client.h>

static inline cairn_bytes cairn_bytes_of_value(cairn_client_value value)
{
    return (cairn_bytes){value.data, value.size};
}

static inline cairn_client_value cairn_value_of_bytes(cairn_bytes bytes)
{
    return (cairn_client_value){bytes.data, bytes.size};
}

static inline cairn_client_vector cairn_vector_of_position(cairn_position position)
{
    return (cairn_client_vector){position.x, position.y, position.z};
}

static inline cairn_client_rotation cairn_rotation_of_quat(cairn_quat q)
{
    return (cairn_client_rotation){q.x, q.y, q.z, q.w};
}

static inline cairn_position cairn_position_of_vector(cairn_client_vector vector)
{
    return (cairn_position){vector.x, vector.y, vector.z};
}

static inline cairn_vec3 cairn_vec3_of_vector(cairn_client_vector vector)
{
    return position_to_vec3(cairn_position_of_vector(vector));
}

static inline cairn_quat cairn_quat_of_rotation(cairn_client_rotation q)
{
    return (cairn_quat){q.x, q.y, q.z, q.w};
}

static inline cairn_pose cairn_pose_of_body(const cairn_client_body *body)
{
    return (cairn_pose){cairn_position_of_vector(body->position),
                        cairn_quat_of_rotation(body->rotation)};
}

/* Takes an array's header off the front, and gives its count; 0 for anything else. */
size_t cairn_encoded_open_array(cairn_bytes *rest);

/* Fields of an encoded map. An absent one gives zero, the identity or false. */
uint64_t cairn_encoded_unsigned(cairn_client_value map, const char *key);
double cairn_encoded_number(cairn_client_value map, const char *key);
cairn_client_vector cairn_encoded_vector(cairn_client_value map, const char *key);
cairn_client_rotation cairn_encoded_rotation(cairn_client_value map, const char *key);
bool cairn_encoded_has(cairn_client_value map, const char *key);
bool cairn_encoded_text_is(cairn_client_value map, const char *key, const char *text);

cairn_client_code cairn_client_code_of(cairn_error_code code);

/* Copies a struct that begins with its `struct_size` over the defaults in `to`, whichever release
 * its caller was built for. False if `from` is NULL or its size was never set. */
bool cairn_copy_sized(void *to, size_t size, const void *from);
