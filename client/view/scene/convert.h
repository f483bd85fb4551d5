/* Between the client library's public structs and the project's maths. */
#pragma once

#include "client/view/scene/camera.h"
#include "common/math/quat.h"

#include <cairn/client.h>

static inline cairn_position position_from_client(cairn_client_vector v)
{
    return (cairn_position){v.x, v.y, v.z};
}

static inline cairn_vec3 vec3_from_client(cairn_client_vector v)
{
    return (cairn_vec3){(float)v.x, (float)v.y, (float)v.z};
}

static inline cairn_quat quat_from_client(cairn_client_rotation q)
{
    return (cairn_quat){q.x, q.y, q.z, q.w};
}

static inline cairn_pose pose_from_client(const cairn_client_body *body)
{
    return (cairn_pose){position_from_client(body->position), quat_from_client(body->rotation)};
}

static inline cairn_client_vector position_to_client(cairn_position p)
{
    return (cairn_client_vector){p.x, p.y, p.z};
}

static inline cairn_client_vector vec3_to_client(cairn_vec3 v)
{
    return (cairn_client_vector){v.x, v.y, v.z};
}

/* The vector under a key of a map from the server. A part that is missing or absurd is zero. */
static inline cairn_position position_at(cairn_client_value map, const char *key)
{
    const cairn_client_value list = cairn_client_value_get(map, key);
    double parts[3];
    for (size_t i = 0; i < 3; i++) {
        const double part = cairn_client_value_number(cairn_client_value_at(list, i), 0);
        parts[i] = fabs(part) <= CAIRN_CAMERA_MAX_DISTANCE ? part : 0;
    }
    return (cairn_position){parts[0], parts[1], parts[2]};
}

/* Where a point of a body is in the world. */
static inline cairn_position pose_place(cairn_pose pose, cairn_vec3 local)
{
    return position_add(pose.position, quat_rotate(pose.rotation, local));
}
