/* The settings, bodies and joints. These records are a stored format: a change needs a version. */
#include "server/physics/bodies/divergence.h"
#include "server/physics/bodies/lifecycle.h"
#include "server/physics/snapshot/sections.h"
#include "server/physics/state.h"

typedef struct body_record {
    cairn_body_properties properties;
    cairn_pose center;
    cairn_twist velocity;
    bool asleep;
    cairn_character character;
} body_record;

static void archive_settings(cairn_archive *archive, cairn_physics_settings *settings,
                             uint64_t *steps)
{
    cairn_archive_bytes(archive, steps, sizeof *steps);
    CAIRN_ARCHIVE_FLOATS(archive, settings->gravity);
    cairn_archive_flag(archive, &settings->sleep.enabled);
    CAIRN_ARCHIVE_FLOATS(archive, settings->sleep.linear);
    CAIRN_ARCHIVE_FLOATS(archive, settings->sleep.angular);
    CAIRN_ARCHIVE_FLOATS(archive, settings->sleep.time);
    if (archive->version >= 2) {
        CAIRN_ARCHIVE_FLOATS(archive, settings->bounce_threshold);
    }
}

static void archive_distribution(cairn_archive *archive, cairn_mass_distribution *distribution)
{
    cairn_archive_flag(archive, &distribution->has_center);
    if (distribution->has_center) {
        CAIRN_ARCHIVE_FLOATS(archive, distribution->center);
    }
    cairn_archive_flag(archive, &distribution->has_inertia);
    if (distribution->has_inertia) {
        CAIRN_ARCHIVE_FLOATS(archive, distribution->inertia);
        CAIRN_ARCHIVE_FLOATS(archive, distribution->inertia_rotation);
    }
}

static void archive_character(cairn_archive *archive, body_record *body)
{
    cairn_archive_flag(archive, &body->properties.is_character);
    if (!body->properties.is_character) {
        return;
    }
    cairn_character *character = &body->character;
    CAIRN_ARCHIVE_FLOATS(archive, body->properties.character);
    CAIRN_ARCHIVE_FLOATS(archive, character->input.direction);
    CAIRN_ARCHIVE_FLOATS(archive, character->input.facing);
    cairn_archive_flag(archive, &character->input.has_facing);
    cairn_archive_flag(archive, &character->input.jump);
    CAIRN_ARCHIVE(archive, character->ground);
    CAIRN_ARCHIVE_FLOATS(archive, character->ground_velocity);
    CAIRN_ARCHIVE_FLOATS(archive, character->ground_normal);
}

static void archive_body(cairn_archive *archive, body_record *body)
{
    cairn_body_properties *properties = &body->properties;
    CAIRN_ARCHIVE(archive, properties->tag);
    properties->type = cairn_archive_choice(archive, properties->type, CAIRN_BODY_KINEMATIC + 1);
    CAIRN_ARCHIVE_FLOATS(archive, properties->mass);
    CAIRN_ARCHIVE_FLOATS(archive, properties->density);
    CAIRN_ARCHIVE_FLOATS(archive, properties->friction);
    CAIRN_ARCHIVE_FLOATS(archive, properties->restitution);
    CAIRN_ARCHIVE_FLOATS(archive, properties->rolling_resistance);
    CAIRN_ARCHIVE_FLOATS(archive, properties->linear_damping);
    CAIRN_ARCHIVE_FLOATS(archive, properties->angular_damping);
    CAIRN_ARCHIVE(archive, properties->group);
    CAIRN_ARCHIVE(archive, properties->mask);
    CAIRN_ARCHIVE(archive, properties->locks);
    cairn_archive_flag(archive, &properties->sensor);
    cairn_archive_flag(archive, &properties->can_sleep);
    CAIRN_ARCHIVE(archive, body->center.position);
    CAIRN_ARCHIVE(archive, body->center.rotation);
    CAIRN_ARCHIVE(archive, body->velocity);
    cairn_archive_flag(archive, &body->asleep);
    if (archive->version >= 2) {
        CAIRN_ARCHIVE_FLOATS(archive, properties->gravity_scale);
        CAIRN_ARCHIVE_FLOATS(archive, properties->surface_velocity);
        cairn_archive_flag(archive, &properties->kinematic_contacts);
        archive_distribution(archive, &properties->distribution);
        archive_character(archive, body);
    }
}

static void archive_limits(cairn_archive *archive, cairn_joint_limits *limits)
{
    cairn_archive_flag(archive, &limits->enabled);
    CAIRN_ARCHIVE_FLOATS(archive, limits->low);
    CAIRN_ARCHIVE_FLOATS(archive, limits->high);
}

static void archive_motor(cairn_archive *archive, cairn_joint_motor *motor)
{
    CAIRN_ARCHIVE_FLOATS(archive, motor->speed);
    CAIRN_ARCHIVE_FLOATS(archive, motor->max_force);
    if (archive->version >= 2) {
        cairn_archive_flag(archive, &motor->servo);
        CAIRN_ARCHIVE_FLOATS(archive, motor->target);
    }
}

static void archive_spring(cairn_archive *archive, cairn_joint_spring *spring)
{
    CAIRN_ARCHIVE_FLOATS(archive, spring->frequency);
    CAIRN_ARCHIVE_FLOATS(archive, spring->damping);
    if (archive->version >= 2) {
        CAIRN_ARCHIVE_FLOATS(archive, spring->stiffness);
        CAIRN_ARCHIVE_FLOATS(archive, spring->damping_coefficient);
    }
}

static void archive_axis(cairn_archive *archive, cairn_joint_axis *axis)
{
    cairn_archive_flag(archive, &axis->unlocked);
    if (axis->unlocked) {
        archive_limits(archive, &axis->limits);
        archive_motor(archive, &axis->motor);
        archive_spring(archive, &axis->spring);
        CAIRN_ARCHIVE_FLOATS(archive, axis->rest);
    }
}

static void archive_joint(cairn_archive *archive, cairn_joint_def *def)
{
    def->type = cairn_archive_choice(archive, def->type, CAIRN_JOINT_TYPE_COUNT);
    CAIRN_ARCHIVE(archive, def->tag);
    CAIRN_ARCHIVE(archive, def->a);
    CAIRN_ARCHIVE(archive, def->b);
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.a);
    CAIRN_ARCHIVE(archive, def->frames.b.position);
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.b.rotation);
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.angle);
    archive_limits(archive, &def->limits);
    archive_motor(archive, &def->motor);
    archive_spring(archive, &def->spring);
    CAIRN_ARCHIVE_FLOATS(archive, def->rest);
    CAIRN_ARCHIVE_FLOATS(archive, def->break_force);
    CAIRN_ARCHIVE_FLOATS(archive, def->break_torque);
    if (archive->version < 2) {
        def->frames.initial = CAIRN_QUAT_IDENTITY;
        return;
    }
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.outer_angle);
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.camber);
    CAIRN_ARCHIVE_FLOATS(archive, def->frames.initial);
    CAIRN_ARCHIVE_FLOATS(archive, def->friction);
    cairn_archive_flag(archive, &def->collide);
    archive_limits(archive, &def->twist_limits);
    CAIRN_ARCHIVE_FLOATS(archive, def->target_rotation);
    for (int axis = 0; axis < CAIRN_AXIS_COUNT; axis++) {
        archive_axis(archive, &def->axes[axis]);
    }
}

static uint32_t archive_word(cairn_archive *archive, uint32_t word)
{
    CAIRN_ARCHIVE(archive, word);
    return word;
}

static void save_free_list(cairn_archive *archive, const cairn_index_array *free_list)
{
    for (uint32_t i = 0; i < free_list->count; i++) {
        archive_word(archive, free_list->items[i]);
    }
}

void cairn_world_state_save(const cairn_physics *physics, cairn_archive *archive)
{
    cairn_physics_settings settings = physics->settings;
    uint64_t steps = physics->steps;
    archive_settings(archive, &settings, &steps);
    cairn_archive_count(archive, physics->bodies.count);
    for (uint32_t slot = 0; slot < physics->bodies.count; slot++) {
        const cairn_body *body = &physics->bodies.items[slot];
        if (archive_word(archive, physics->slots.items[slot].generation) % 2 == 1) {
            archive_body(archive,
                         &(body_record){body->properties,
                                        {body->center, body->rotation},
                                        body->velocity,
                                        cairn_is_asleep(physics, slot),
                                        body->character ? *body->character
                                                        : (cairn_character){.ground = {0}}});
        }
    }
    save_free_list(archive, &physics->free_bodies);
    cairn_archive_count(archive, physics->joints.all.count);
    for (uint32_t slot = 0; slot < physics->joints.all.count; slot++) {
        cairn_joint_def def = physics->joints.all.items[slot].def;
        if (archive_word(archive, physics->joints.all.items[slot].generation) % 2 == 1) {
            archive_joint(archive, &def);
        }
    }
    save_free_list(archive, &physics->joints.free_list);
}

static bool is_unit(cairn_quat rotation)
{
    return fabsf(quat_dot(rotation, rotation) - 1) < CAIRN_UNIT_TOLERANCE;
}

/* The first release could save what a diverged solve had left. Returns whether this was such. */
static bool repair_body(body_record *record)
{
    const cairn_body body = {record->center.position, record->center.rotation, record->velocity};
    if (cairn_body_is_sound(&body)) {
        return false;
    }
    record->velocity = (cairn_twist){0};
    record->center.rotation = is_unit(body.rotation) ? body.rotation : CAIRN_QUAT_IDENTITY;
    return true;
}

static bool is_valid_body(const body_record *record)
{
    if (!record->properties.shape) {
        return false;
    }
    const cairn_shape_measures measures = {.center = cairn_body_local_center(&record->properties)};
    const cairn_pose pose =
        cairn_pose_about(record->center.position, record->center.rotation, &measures);
    const cairn_body_def def = {
        record->properties,
        {pose, record->velocity.linear, record->velocity.angular, record->asleep}};
    cairn_error ignored;
    return cairn_body_check(&def, &ignored) &&
           (!def.properties.is_character ||
            cairn_character_is_sound(&record->character, pose.rotation));
}

static void restore_body(cairn_physics *physics, uint32_t slot, const body_record *record)
{
    cairn_body *body = &physics->bodies.items[slot];
    cairn_body_assign_properties(physics, body, &record->properties);
    body->center = record->center.position;
    body->rotation = record->center.rotation;
    body->velocity = record->velocity;
    if (body->character) {
        *body->character = record->character;
    }
    cairn_body_attach(physics, slot,
                      body->inverse_mass > 0 ? !record->asleep
                                             : !cairn_twist_is_zero(body->velocity));
}

static bool is_valid_joint(const cairn_physics *physics, const cairn_joint_def *def)
{
    cairn_error ignored;
    return cairn_joint_check(def, &ignored) && is_unit(def->frames.a.rotation) &&
           is_unit(def->frames.b.rotation) && cairn_body_exists(physics, def->a) &&
           (def->b.generation == 0 ||
            (cairn_body_exists(physics, def->b) && def->b.slot != def->a.slot));
}

/* `free_list` holds the unused slots in rising order. They are read in their order of reuse. */
static void load_free_list(cairn_archive *archive, cairn_index_array *free_list, uint32_t slots)
{
    bool *unclaimed = cairn_allocate((size_t)slots + 1, sizeof(bool));
    for (uint32_t i = 0; i < free_list->count; i++) {
        unclaimed[free_list->items[i]] = true;
    }
    for (uint32_t i = 0; i < free_list->count; i++) {
        const uint32_t slot = archive_word(archive, 0);
        if (cairn_archive_require(archive, slot < slots && unclaimed[slot])) {
            unclaimed[slot] = false;
            free_list->items[i] = slot;
        }
    }
    free(unclaimed);
}

static void load_joints(cairn_physics *physics, cairn_archive *archive)
{
    cairn_joints *joints = &physics->joints;
    const uint32_t count = cairn_archive_count(archive, 0);
    for (uint32_t slot = 0; slot < count && !archive->damaged; slot++) {
        cairn_array_push(&joints->all, (cairn_joint){.generation = archive_word(archive, 0)});
        cairn_joint *joint = &joints->all.items[slot];
        if (!cairn_joint_in_use(joint)) {
            cairn_array_push(&joints->free_list, slot);
            continue;
        }
        cairn_joint_def def = {0};
        archive_joint(archive, &def);
        if (cairn_archive_require(archive, is_valid_joint(physics, &def))) {
            cairn_joint_define(joint, &def);
            cairn_joint_attach(physics, slot);
        }
    }
    load_free_list(archive, &joints->free_list, joints->all.count);
}

void cairn_world_state_load(cairn_physics *physics, cairn_archive *archive,
                            cairn_shape_finder *find_shape, void *context)
{
    cairn_error ignored;
    archive_settings(archive, &physics->settings, &physics->steps);
    cairn_archive_require(archive, cairn_physics_check_settings(&physics->settings, &ignored));
    const uint32_t count = cairn_archive_count(archive, 0);
    for (uint32_t slot = 0; slot < count && !archive->damaged; slot++) {
        cairn_bodies_add_slot(physics);
        physics->slots.items[slot].generation = archive_word(archive, 0);
        if (physics->slots.items[slot].generation % 2 == 0) {
            cairn_array_push(&physics->free_bodies, slot);
            continue;
        }
        body_record record = {cairn_body_default_def().properties};
        archive_body(archive, &record);
        record.properties.shape = find_shape(context, record.properties.tag);
        const bool repaired = repair_body(&record);
        if (!cairn_archive_require(archive, is_valid_body(&record))) {
            return;
        }
        restore_body(physics, slot, &record);
        if (repaired) {
            cairn_body_report_divergence(physics, slot);
        }
    }
    load_free_list(archive, &physics->free_bodies, physics->bodies.count);
    load_joints(physics, archive);
}
