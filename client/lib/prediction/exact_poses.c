#include "client/lib/prediction/exact_poses.h"

#include "proto/value/writer.h"

static cairn_exact_pose *find_version(const cairn_exact_poses *exact, cairn_id body,
                                      uint64_t version)
{
    const uint32_t index = cairn_index_map_get(&exact->indices, body);
    cairn_exact_pose *entry = index == CAIRN_NO_INDEX ? NULL : &exact->poses.items[index];
    return entry && entry->version == version ? entry : NULL;
}

const cairn_pose *cairn_exact_poses_find(const cairn_exact_poses *exact,
                                         const cairn_known_body *body)
{
    const cairn_exact_pose *entry = find_version(exact, body->id, body->motion.state);
    return entry ? &entry->pose : NULL;
}

static void write_get(cairn_buffer *out, uint64_t request, cairn_id body)
{
    cairn_buffer command = {0};
    cairn_write_map(&command, 2);
    cairn_write_string(&command, "op");
    cairn_write_string(&command, "get");
    cairn_write_string(&command, "body");
    cairn_write_uint(&command, body);
    cairn_command_message_write(out, request, cairn_buffer_bytes(&command));
    out->failed |= command.failed;
    cairn_buffer_free(&command);
}

bool cairn_exact_poses_ask(cairn_exact_poses *exact, const cairn_known_body *body,
                           cairn_buffer *out)
{
    uint32_t index = cairn_index_map_get(&exact->indices, body->id);
    if (index == CAIRN_NO_INDEX) {
        index = exact->poses.count;
        if (!cairn_array_try_push(&exact->poses, (cairn_exact_pose){0}) ||
            !cairn_index_map_try_put(&exact->indices, body->id, index)) {
            return false;
        }
    }
    exact->poses.items[index] = (cairn_exact_pose){body->motion.state, body->pose};
    exact->requests[exact->asked % CAIRN_MAX_POSE_REQUESTS] =
        (struct cairn_pose_request){body->id, body->motion.state};
    write_get(out, CAIRN_FIRST_POSE_REQUEST + exact->asked++, body->id);
    return !out->failed;
}

bool cairn_exact_poses_take(cairn_exact_poses *exact, const cairn_reply *reply)
{
    if (exact->answered == exact->asked ||
        reply->request != CAIRN_FIRST_POSE_REQUEST + exact->answered) {
        return false;
    }
    const struct cairn_pose_request request =
        exact->requests[exact->answered++ % CAIRN_MAX_POSE_REQUESTS];
    cairn_exact_pose *entry = find_version(exact, request.body, request.version);
    cairn_pose pose;
    if (entry && reply->ok &&
        cairn_value_to_position(cairn_value_find(reply->result, "position"), &pose.position) &&
        cairn_value_to_quat(cairn_value_find(reply->result, "rotation"), &pose.rotation) &&
        cairn_pose_is_plausible(&pose)) {
        entry->pose = pose;
    }
    return true;
}

void cairn_exact_poses_trim(cairn_exact_poses *exact, const cairn_client_replica *replica)
{
    if (exact->poses.count / 2 > replica->bodies.count) {
        exact->poses.count = 0;
        cairn_index_map_clear(&exact->indices);
    }
}

void cairn_exact_poses_free(cairn_exact_poses *exact)
{
    cairn_array_free(&exact->poses);
    cairn_index_map_free(&exact->indices);
    *exact = (cairn_exact_poses){0};
}
