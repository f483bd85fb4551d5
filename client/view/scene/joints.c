#include "client/view/scene/joints.h"

#include "client/view/scene/convert.h"

#define METAL_COLOR 0x3d4452
#define ROD_RADIUS_SHARE 0.05f /* a rod's radius, as a share of the smaller body's reach */
#define MAX_ROD_RADIUS 0.08f   /* m */
#define KNOB_GAUGES 2.2f
#define PIN_GAUGES 1.6f
#define PIN_LENGTH_GAUGES 14.0f
#define AXLE_LENGTH_GAUGES 20.0f
#define STRUT_LENGTH_GAUGES 24.0f

static cairn_view_part joint_part(uint32_t model, cairn_pose pose, float radius, float half_length)
{
    return (cairn_view_part){.pose = pose,
                             .scale = {radius, half_length, radius},
                             .radius = radius + half_length,
                             .model = model,
                             .color = cairn_color_from_srgb(METAL_COLOR),
                             .casts_shadow = true};
}

static void add_knob(cairn_view_scene *scene, cairn_position centre, float radius)
{
    const cairn_pose pose = {centre, CAIRN_QUAT_IDENTITY};
    cairn_array_push(&scene->joint_parts, joint_part(CAIRN_MODEL_BALL, pose, radius, radius));
}

static void add_rod(cairn_view_scene *scene, cairn_position from, cairn_position to, float radius)
{
    const cairn_vec3 span = position_sub(to, from);
    const float length = vec3_length(span);
    if (length > radius) {
        /* The shortest rotation from y to the span. A rod is symmetric, so either direction will
         * do. */
        const cairn_vec3 along = vec3_scale(span, (span.y < 0 ? -1.f : 1.f) / length);
        const cairn_pose pose = {position_add(from, vec3_scale(span, 0.5f)),
                                 quat_normalize((cairn_quat){along.z, 0, -along.x, 1 + along.y})};
        cairn_array_push(&scene->joint_parts,
                         joint_part(CAIRN_MODEL_CYLINDER, pose, radius, length / 2));
    }
}

/* Shows how a body is held by an anchor that lies outside it. */
static void add_arm(cairn_view_scene *scene, const cairn_view_object *object, cairn_position anchor,
                    float rod_radius)
{
    if (object && object->role == CAIRN_ROLE_DYNAMIC) {
        add_rod(scene, object->pose.position, anchor, rod_radius);
    }
}

static void add_pin(cairn_view_scene *scene, cairn_position centre, cairn_vec3 axis, float length,
                    float radius)
{
    const cairn_vec3 half = vec3_scale(axis, length / 2);
    add_rod(scene, position_add(centre, vec3_negate(half)), position_add(centre, half), radius);
}

/* The three axes of a joint's frame. */
static void add_cross(cairn_view_scene *scene, cairn_pose frame, float rod_radius)
{
    static const cairn_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(axes); i++) {
        add_pin(scene, frame.position, quat_rotate(frame.rotation, axes[i]),
                PIN_LENGTH_GAUGES * rod_radius, rod_radius);
    }
}

/* An axle through the wheel, and from its inner end a strut up to the chassis, which shortens as
 * the suspension gives. */
static void add_strut(cairn_view_scene *scene, cairn_position hub, cairn_vec3 axle,
                      cairn_pose frame, const cairn_view_object *chassis, float rod_radius)
{
    const float length = AXLE_LENGTH_GAUGES * rod_radius;
    const cairn_vec3 across = quat_rotate(frame.rotation, (cairn_vec3){1, 0, 0});
    const bool is_behind =
        chassis && vec3_dot(across, position_sub(chassis->pose.position, hub)) < 0;
    const float inward = is_behind ? -length / 2 : length / 2;
    const cairn_position foot = position_add(hub, vec3_scale(axle, inward));
    const cairn_position top =
        pose_place(frame, (cairn_vec3){inward, STRUT_LENGTH_GAUGES * rod_radius, 0});
    add_pin(scene, hub, axle, length, PIN_GAUGES * rod_radius);
    add_rod(scene, foot, top, PIN_GAUGES * rod_radius);
    add_knob(scene, top, KNOB_GAUGES * rod_radius);
    add_arm(scene, chassis, top, rod_radius);
}

static void add_joint(cairn_view_scene *scene, const cairn_shown_joint *joint,
                      const cairn_view_object *a, const cairn_view_object *b)
{
    const float reach = b ? cairn_min(a->reach, b->reach) : a->reach;
    const float rod_radius = cairn_min(ROD_RADIUS_SHARE * reach, MAX_ROD_RADIUS);
    const cairn_position on_a = pose_place(a->pose, joint->anchor_a);
    const cairn_position on_b =
        b ? pose_place(b->pose, position_to_vec3(joint->anchor_b)) : joint->anchor_b;
    const cairn_pose frame = {on_b, b ? quat_mul(b->pose.rotation, joint->rotation_b)
                                      : joint->rotation_b};
    const cairn_vec3 axis = quat_rotate(a->pose.rotation, joint->axis);
    add_arm(scene, a, on_a, rod_radius);
    if (joint->look == CAIRN_JOINT_LOOK_STRUT) {
        add_strut(scene, on_a, axis, frame, b, rod_radius);
        return;
    }
    add_rod(scene, on_a, on_b, rod_radius);
    add_arm(scene, b, on_b, rod_radius);
    if (joint->look == CAIRN_JOINT_LOOK_PIN || joint->look == CAIRN_JOINT_LOOK_RAIL) {
        add_pin(scene, on_b, axis, PIN_LENGTH_GAUGES * rod_radius, PIN_GAUGES * rod_radius);
    } else if (joint->look == CAIRN_JOINT_LOOK_CROSS) {
        add_cross(scene, frame, rod_radius);
    } else {
        add_knob(scene, on_b, KNOB_GAUGES * rod_radius);
    }
    if (joint->look == CAIRN_JOINT_LOOK_ROD) {
        add_knob(scene, on_a, KNOB_GAUGES * rod_radius);
    }
}

void cairn_view_scene_set_joints(cairn_view_scene *scene, const cairn_shown_joint *joints,
                                 uint32_t count)
{
    const uint32_t count_before = scene->joint_parts.count;
    scene->joint_parts.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const cairn_view_object *a = cairn_view_scene_find(scene, joints[i].a);
        const cairn_view_object *b = cairn_view_scene_find(scene, joints[i].b);
        if (a && (b || joints[i].b == CAIRN_NO_ID)) {
            add_joint(scene, &joints[i], a, b);
        }
    }
    /* Joint parts move only when bodies do, and that changes the revision already. */
    scene->revision += scene->joint_parts.count != count_before;
}
