#include "server/physics/contacts/assembly.h"

#include "common/math/rotation_vector.h"
#include "server/physics/state.h"

static void add_neighbours(cairn_assemblies *assemblies, const cairn_physics *physics,
                           uint32_t place)
{
    const uint32_t body = assemblies->members.items[place].body;
    uint32_t *of_body = assemblies->of_body.items;
    for (uint32_t index = physics->bodies.items[body].first_joint; index != CAIRN_NO_INDEX;
         index = cairn_joint_next(&physics->joints, index, body)) {
        const cairn_joint *joint = &physics->joints.all.items[index];
        const uint32_t other = joint->bodies[joint->bodies[0] == body];
        if (!joint->broken && other != CAIRN_NO_INDEX && of_body[other] == CAIRN_NO_INDEX &&
            cairn_is_dynamic(physics, other) && !physics->bodies.items[other].character) {
            of_body[other] = of_body[body];
            cairn_array_push(&assemblies->members, (cairn_assembly_member){other, place, index});
        }
    }
}

void cairn_assemblies_add(cairn_assemblies *assemblies, const cairn_physics *physics, uint32_t body)
{
    if (cairn_assembly_of(assemblies, body) != CAIRN_NO_INDEX) {
        return;
    }
    while (assemblies->of_body.count < physics->bodies.count) {
        cairn_array_push(&assemblies->of_body, CAIRN_NO_INDEX);
    }
    const uint32_t first = assemblies->members.count;
    assemblies->of_body.items[body] = first;
    cairn_array_push(&assemblies->members, (cairn_assembly_member){.body = body});
    for (uint32_t place = first; place < assemblies->members.count; place++) {
        add_neighbours(assemblies, physics, place);
    }
}

static cairn_quat rotation_at(const cairn_body *body, float fraction)
{
    return quat_integrate(body->rotation, vec3_scale(body->delta_rotation, fraction - 1));
}

/* How far a joint's anchor on a turning body is from the chord of its path. The two chords of a
 * joint meet at both ends, and so all along. */
static cairn_vec3 anchor_sag(const cairn_physics *physics, const cairn_joint *joint, uint32_t slot,
                             float fraction)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const cairn_joint_frames *frames = &joint->def.frames;
    const cairn_vec3 anchor =
        joint->bodies[0] == slot ? frames->a.position : position_to_vec3(frames->b.position);
    const cairn_vec3 arm = vec3_sub(anchor, body->measures->center);
    const cairn_vec3 on_chord = vec3_lerp(quat_rotate(rotation_at(body, 0), arm),
                                          quat_rotate(body->rotation, arm), fraction);
    return vec3_sub(quat_rotate(rotation_at(body, fraction), arm), on_chord);
}

static cairn_vec3 offset_of(const cairn_assemblies *assemblies, const cairn_physics *physics,
                            const cairn_assembly_member *member, float fraction)
{
    const cairn_assembly_member *parent = &assemblies->members.items[member->parent];
    const cairn_joint *joint = &physics->joints.all.items[member->joint];
    return vec3_add(parent->offset, vec3_sub(anchor_sag(physics, joint, parent->body, fraction),
                                             anchor_sag(physics, joint, member->body, fraction)));
}

void cairn_body_rewind(cairn_physics *physics, uint32_t slot, float fraction)
{
    cairn_body *body = &physics->bodies.items[slot];
    cairn_motion_bound *last = &physics->motions.items[slot].last;
    body->center = position_add(body->center, vec3_scale(last->shift, fraction - 1));
    *last = (cairn_motion_bound){vec3_scale(last->shift, fraction), CAIRN_TELEPORT_SWING};
    physics->nodes.items[slot].flags |= CAIRN_BODY_NEEDS_BOUNDS_CHECK;
}

void cairn_assembly_rewind(cairn_assemblies *assemblies, cairn_physics *physics, uint32_t body,
                           float fraction)
{
    cairn_assembly_member *members = assemblies->members.items;
    const uint32_t first = cairn_assembly_of(assemblies, body);
    cairn_vec3 own_offset = {0};
    uint32_t end = first + 1;
    for (; end < assemblies->members.count &&
           cairn_assembly_of(assemblies, members[end].body) == first;
         end++) {
        members[end].offset = offset_of(assemblies, physics, &members[end], fraction);
        own_offset = members[end].body == body ? members[end].offset : own_offset;
    }
    for (uint32_t place = first; place < end; place++) {
        cairn_body *member = &physics->bodies.items[members[place].body];
        cairn_body_rewind(physics, members[place].body, fraction);
        member->center = position_add(member->center, vec3_sub(members[place].offset, own_offset));
        member->rotation = rotation_at(member, fraction);
    }
}

void cairn_assemblies_clear(cairn_assemblies *assemblies)
{
    while (assemblies->members.count > 0) {
        assemblies->of_body.items[cairn_array_pop(&assemblies->members).body] = CAIRN_NO_INDEX;
    }
}

void cairn_assemblies_free(cairn_assemblies *assemblies)
{
    cairn_array_free(&assemblies->members);
    cairn_array_free(&assemblies->of_body);
}
