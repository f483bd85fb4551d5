#include "client/view/scene/joints.h"

#include "client/view/scene/convert.h"

#define METAL_COLOR 0x3d4452
#define GAUGE_SHARE 0.05f /* a rod's radius, as a share of the smaller body's reach */
#define MAX_GAUGE 0.08f   /* m */
#define KNOB_GAUGES 2.2f
#define PIN_GAUGES 1.6f
#define PIN_LENGTH_GAUGES 14.0f

static cairn_part fitting(uint32_t model, cairn_pose pose, float radius, float half_length)
{
    return (cairn_part){.pose = pose,
                        .scale = {radius, half_length, radius},
                        .radius = radius + half_length,
                        .model = model,
                        .color = cairn_color_from_srgb(METAL_COLOR),
                        .casts_shadow = true};
}

static void add_knob(cairn_stage *stage, cairn_position centre, float radius)
{
    const cairn_pose pose = {centre, CAIRN_QUAT_IDENTITY};
    cairn_array_push(&stage->fittings, fitting(CAIRN_MODEL_BALL, pose, radius, radius));
}

static void add_rod(cairn_stage *stage, cairn_position from, cairn_position to, float radius)
{
    const cairn_vec3 span = position_sub(to, from);
    const float length = vec3_length(span);
    if (length > radius) {
        /* The shortest turn from y to the span. A rod is the same both ways, so take the nearer. */
        const cairn_vec3 along = vec3_scale(span, (span.y < 0 ? -1.f : 1.f) / length);
        const cairn_pose pose = {position_add(from, vec3_scale(span, 0.5f)),
                                 quat_normalize((cairn_quat){along.z, 0, -along.x, 1 + along.y})};
        cairn_array_push(&stage->fittings, fitting(CAIRN_MODEL_CYLINDER, pose, radius, length / 2));
    }
}

/* Shows how a body is held by an anchor that lies outside it. */
static void add_arm(cairn_stage *stage, const cairn_actor *actor, cairn_position anchor,
                    float gauge)
{
    if (actor && actor->role == CAIRN_ROLE_DYNAMIC) {
        add_rod(stage, actor->pose.position, anchor, gauge);
    }
}

static void add_joint(cairn_stage *stage, const cairn_shown_joint *joint, const cairn_actor *a,
                      const cairn_actor *b)
{
    const float reach = b ? cairn_min(a->reach, b->reach) : a->reach;
    const float gauge = cairn_min(GAUGE_SHARE * reach, MAX_GAUGE);
    const cairn_position on_a = pose_place(a->pose, joint->anchor_a);
    const cairn_position on_b =
        b ? pose_place(b->pose, position_to_vec3(joint->anchor_b)) : joint->anchor_b;
    add_rod(stage, on_a, on_b, gauge);
    add_arm(stage, a, on_a, gauge);
    add_arm(stage, b, on_b, gauge);
    if (joint->look == CAIRN_JOINT_LOOK_PIN || joint->look == CAIRN_JOINT_LOOK_RAIL) {
        const cairn_vec3 half =
            vec3_scale(quat_rotate(a->pose.rotation, joint->axis), PIN_LENGTH_GAUGES * gauge / 2);
        add_rod(stage, position_add(on_b, vec3_negate(half)), position_add(on_b, half),
                PIN_GAUGES * gauge);
    } else {
        add_knob(stage, on_b, KNOB_GAUGES * gauge);
    }
    if (joint->look == CAIRN_JOINT_LOOK_ROD) {
        add_knob(stage, on_a, KNOB_GAUGES * gauge);
    }
}

void cairn_stage_fit_joints(cairn_stage *stage, const cairn_shown_joint *joints, uint32_t count)
{
    const uint32_t count_before = stage->fittings.count;
    stage->fittings.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cairn_actor *a = cairn_stage_find(stage, joints[i].a);
        const cairn_actor *b = cairn_stage_find(stage, joints[i].b);
        if (a && (b || joints[i].b == CAIRN_NO_ID)) {
            add_joint(stage, &joints[i], a, b);
        }
    }
    /* Fittings move only when bodies do, and that changes the revision already. */
    stage->revision += stage->fittings.count != count_before;
}
