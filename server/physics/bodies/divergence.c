#include "server/physics/bodies/divergence.h"

#include "server/physics/bodies/lifecycle.h"
#include "server/physics/state.h"

void cairn_body_reject_motion(cairn_physics *physics, uint32_t slot, cairn_pose center)
{
    cairn_body *body = &physics->bodies.items[slot];
    body->center = center.position;
    body->rotation = center.rotation;
    body->velocity = (cairn_twist){0};
    body->delta_rotation = (cairn_vec3){0};
    body->timer = (cairn_sleep_timer){0};
    physics->motions.items[slot].last = (cairn_motion_bound){0};
    physics->nodes.items[slot].flags |= CAIRN_BODY_DIVERGED;
}

void cairn_body_report_divergence(cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    cairn_pairs *pairs = &physics->pairs;
    for (uint32_t pair = body->first_pair; pair != CAIRN_NO_INDEX;
         pair = cairn_pair_next(pairs, pair, slot)) {
        for (uint32_t index = pairs->all.items[pair].first_contact; index != CAIRN_NO_INDEX;
             index = pairs->contacts.items[index].next) {
            cairn_contact_clear_results(&pairs->contacts.items[index]);
        }
    }
    for (uint32_t index = body->first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, slot)) {
        cairn_joint_clear_results(&physics->joints.all.items[index]);
    }
    cairn_body_invalidate_contacts(physics, slot);
    physics->stats.divergences++;
    physics->stats.last_diverged_body = body->properties.tag;
    cairn_change_log_add_event(&physics->changes,
                               (cairn_event){.type = CAIRN_EVENT_DIVERGED,
                                             .a = body->properties.tag,
                                             .point = cairn_body_pose(body).position});
}
