#include "server/world/simulation/visibility.h"

#include "common/geometry/cast.h"
#include "server/world/definition/player_settings.h"

bool cairn_sight_hides_any(const cairn_sight *sight, const cairn_simulation *sim)
{
    return sight && (sight->radius > 0 ||
                     (sight->layers != CAIRN_ALL_LAYERS &&
                      (sim->off_default_layer > 0 || !(sight->layers & CAIRN_DEFAULT_LAYERS))));
}

/* False if the engine has destroyed the body, and its last pose is not known. */
static bool find_pose(const cairn_simulation *sim, const cairn_simulation_body *body,
                      cairn_pose *pose)
{
    const cairn_body_handle handle = cairn_simulation_handle(sim, body);
    const bool exists = cairn_body_exists(sim->physics, handle);
    *pose = exists ? cairn_body_get_state(sim->physics, handle).pose : sim->last_removed.pose;
    return exists || sim->last_removed.id == body->id;
}

static bool find_avatar(const cairn_sight *sight, const cairn_simulation *sim, cairn_pose *pose)
{
    const cairn_text player = cairn_text_of(sight->player);
    cairn_name storage;
    const cairn_simulation_body *avatar =
        cairn_simulation_body_by_name(sim, cairn_name_key(cairn_avatar_name(player, &storage)));
    return avatar && cairn_metadata_is_owned_by(avatar->metadata, player) &&
           cairn_layers_show(sight->layers, avatar->metadata->layers) &&
           find_pose(sim, avatar, pose);
}

/* Only a shape whose bounding sphere crosses the border needs an exact test. */
static bool comes_within(const cairn_placed_shape *body, cairn_position centre, double radius)
{
    const cairn_shape_measures *measures = cairn_shape_measure(body->shape);
    const double distance =
        vec3_length(vec3_add(position_sub(body->pose.position, centre),
                             quat_rotate(body->pose.rotation, measures->center)));
    if (fabs(distance - radius) > measures->outer_radius) {
        return distance < radius;
    }
    const cairn_shape_def def = {
        .type = CAIRN_SHAPE_SPHERE,
        .radius = cairn_clamp((float)radius, CAIRN_MIN_SHAPE_SIZE, CAIRN_MAX_SHAPE_SIZE)};
    cairn_error error;
    cairn_shape *ball = cairn_shape_create(&def, &error);
    if (!ball) {
        cairn_out_of_memory();
    }
    const bool overlaps = cairn_shapes_overlap(
        body, &(cairn_placed_shape){ball, {centre, CAIRN_QUAT_IDENTITY}}, NULL);
    cairn_shape_release(ball);
    return overlaps;
}

bool cairn_sight_shows_at(const cairn_sight *sight, const cairn_simulation *sim,
                          const cairn_metadata *metadata, const cairn_pose *pose)
{
    if (!sight || !cairn_layers_show(sight->layers, metadata->layers)) {
        return !sight;
    }
    if (sight->radius == 0 || cairn_metadata_is_owned_by(metadata, cairn_text_of(sight->player))) {
        return true;
    }
    cairn_pose avatar;
    return pose && find_avatar(sight, sim, &avatar) &&
           comes_within(&(cairn_placed_shape){metadata->shape->geometry, *pose}, avatar.position,
                        sight->radius);
}

bool cairn_sight_shows(const cairn_sight *sight, const cairn_simulation *sim, cairn_id body)
{
    if (body == CAIRN_NO_ID || !cairn_sight_hides_any(sight, sim)) {
        return true;
    }
    const cairn_simulation_body *live = cairn_simulation_body_by_id(sim, body);
    cairn_pose pose;
    return live &&
           cairn_sight_shows_at(sight, sim, live->metadata,
                                sight->radius > 0 && find_pose(sim, live, &pose) ? &pose : NULL);
}

bool cairn_sight_shows_joint(const cairn_sight *sight, const cairn_simulation *sim,
                             const cairn_simulation_joint *joint)
{
    if (joint->gone || !cairn_sight_hides_any(sight, sim)) {
        return !joint->gone;
    }
    const cairn_joint_record record = cairn_simulation_joint_record(sim, joint->handle);
    return cairn_sight_shows(sight, sim, record.a) && cairn_sight_shows(sight, sim, record.b);
}
