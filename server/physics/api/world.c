/* The API of a world as a whole. */
#include "common/containers/hash.h"
#include "server/physics/api/checks.h"
#include "server/physics/bodies/lifecycle.h"
#include "server/physics/solver/solver.h"
#include "server/physics/state.h"
#include "server/physics/workspace.h"

#include <string.h>

cairn_physics_settings cairn_physics_default_settings(void)
{
    return (cairn_physics_settings){
        .gravity = {0, -9.81f, 0},
        .sleep = {.enabled = true, .linear = 0.05f, .angular = 0.05f, .time = 0.5f},
        .bounce_threshold = 1};
}

bool cairn_physics_check_settings(const cairn_physics_settings *settings, cairn_error *error)
{
    const cairn_sleep_settings *sleep = &settings->sleep;
    return cairn_check_length("gravity", settings->gravity, CAIRN_MAX_GRAVITY, " m/s²", error) &&
           cairn_check_range("bounce_threshold", settings->bounce_threshold, 0, CAIRN_MAX_SPEED,
                             " m/s", error) &&
           cairn_check_range("sleep.linear", sleep->linear, 0, CAIRN_MAX_SPEED, " m/s", error) &&
           cairn_check_range("sleep.angular", sleep->angular, 0, CAIRN_MAX_ANGULAR_SPEED, " rad/s",
                             error) &&
           cairn_check_range("sleep.time", sleep->time, 0, CAIRN_MAX_SLEEP_TIME, " s", error);
}

cairn_physics *cairn_physics_create(cairn_physics_machine machine, cairn_error *error)
{
    const uint32_t threads = machine.threads > 0 ? machine.threads : 1;
    if (threads > CAIRN_MAX_THREADS) {
        cairn_error_set(error, CAIRN_ERROR_LIMIT, "threads: must be at most %d, not %u",
                        CAIRN_MAX_THREADS, threads);
        return NULL;
    }
    const struct cairn_contact_kernel *kernel = cairn_solver_find_kernel(machine.simd);
    if (!kernel) {
        cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "simd: this processor has no AVX2");
        return NULL;
    }
    cairn_workers *workers = cairn_workers_create(threads, error);
    if (!workers) {
        return NULL;
    }
    cairn_physics *physics = cairn_allocate(1, sizeof *physics);
    *physics = (cairn_physics){.settings = cairn_physics_default_settings(),
                               .max_crowding = CAIRN_DEFAULT_MAX_CROWDING,
                               .max_solver_work = CAIRN_DEFAULT_MAX_SOLVER_WORK,
                               .threads = threads,
                               .workers = workers,
                               .kernel = kernel};
    cairn_workspace_open(physics);
    return physics;
}

static void free_bodies(cairn_physics *physics)
{
    for (uint32_t slot = 0; slot < physics->bodies.count; slot++) {
        cairn_shape_release(physics->bodies.items[slot].properties.shape);
        free(physics->bodies.items[slot].character);
        free(physics->bodies.items[slot].own_measures);
    }
    cairn_array_free(&physics->bodies);
    cairn_array_free(&physics->motions);
    cairn_array_free(&physics->nodes);
    cairn_array_free(&physics->slots);
    cairn_array_free(&physics->free_bodies);
    cairn_array_free(&physics->awake);
    cairn_array_free(&physics->motion_resets);
    cairn_array_free(&physics->loaded);
}

void cairn_physics_destroy(cairn_physics *physics)
{
    if (!physics) {
        return;
    }
    cairn_workers_destroy(physics->workers);
    cairn_workspace_close(physics);
    free_bodies(physics);
    cairn_broadphase_free(&physics->broadphase);
    cairn_pairs_free(&physics->pairs);
    cairn_characters_free(&physics->characters);
    cairn_array_free(&physics->joints.all);
    cairn_array_free(&physics->joints.free_list);
    cairn_array_free(&physics->joints.awake);
    cairn_array_free(&physics->islands.all);
    cairn_array_free(&physics->islands.free_list);
    cairn_array_free(&physics->changes.events);
    cairn_array_free(&physics->changes.changed);
    free(physics);
}

cairn_physics_settings cairn_physics_get_settings(const cairn_physics *physics)
{
    return physics->settings;
}

bool cairn_physics_set_settings(cairn_physics *physics, const cairn_physics_settings *settings,
                                cairn_error *error)
{
    if (!cairn_physics_check_settings(settings, error)) {
        return false;
    }
    const bool upsets = !vec3_is_zero(vec3_sub(settings->gravity, physics->settings.gravity)) ||
                        settings->sleep.enabled != physics->settings.sleep.enabled;
    const float kept = vec3_dot(settings->gravity, physics->settings.gravity);
    const float before = vec3_length_squared(physics->settings.gravity);
    if (kept < before && before > 0) {
        cairn_bodies_scale_warm_start(physics, cairn_max(kept / before, 0));
    }
    physics->settings = *settings;
    for (uint32_t slot = 0; upsets && slot < physics->bodies.count; slot++) {
        cairn_body_reset_sleep(physics, slot);
    }
    return true;
}

void cairn_physics_limit_crowding(cairn_physics *physics, uint64_t limit)
{
    physics->max_crowding = limit;
}

void cairn_physics_limit_solver_work(cairn_physics *physics, uint64_t limit)
{
    physics->max_solver_work = limit;
}

/* Adding zero turns -0 into 0. */
static uint64_t hash_number(uint64_t hash, double number)
{
    const double plain = number + 0.0;
    uint64_t bits = 0;
    memcpy(&bits, &plain, sizeof bits);
    return cairn_hash_word(hash, bits);
}

static uint64_t hash_vector(uint64_t hash, cairn_vec3 v)
{
    return hash_number(hash_number(hash_number(hash, v.x), v.y), v.z);
}

uint64_t cairn_physics_hash(const cairn_physics *physics)
{
    uint64_t hash = 0;
    for (cairn_body_handle handle = {0}; cairn_physics_next_body(physics, &handle);) {
        const cairn_body *body = &physics->bodies.items[handle.slot];
        hash = hash_number(hash_number(hash_number(hash, body->center.x), body->center.y),
                           body->center.z);
        hash = hash_number(hash_vector(hash, quat_vector(body->rotation)), body->rotation.w);
        hash = hash_vector(hash_vector(hash, body->velocity.linear), body->velocity.angular);
        hash = cairn_hash_word(hash, cairn_is_asleep(physics, handle.slot));
    }
    return hash;
}

bool cairn_physics_is_at_rest(const cairn_physics *physics)
{
    /* The step after bodies fall asleep still visits their pairs, to drop them. */
    return physics->awake.count == 0 && physics->motion_resets.count == 0;
}

cairn_physics_stats cairn_physics_get_stats(const cairn_physics *physics)
{
    cairn_physics_stats stats = physics->stats;
    stats.joints = physics->joints.count;
    stats.pairs = physics->pairs.count;
    return stats;
}

const char *cairn_phase_name(cairn_phase phase)
{
    static const char *const names[CAIRN_PHASE_COUNT] = {"broad", "narrow", "islands", "solve",
                                                         "finish"};
    return names[phase];
}

void cairn_physics_select_events(cairn_physics *physics, uint32_t types)
{
    physics->changes.selected = types;
}

cairn_physics_changes cairn_physics_get_changes(const cairn_physics *physics)
{
    const cairn_change_log *changes = &physics->changes;
    return (cairn_physics_changes){changes->events.items, changes->events.count,
                                   changes->changed.items, changes->changed.count};
}

void cairn_physics_clear_changes(cairn_physics *physics)
{
    cairn_change_log *changes = &physics->changes;
    for (uint32_t i = 0; i < changes->changed.count; i++) {
        physics->slots.items[changes->changed.items[i].slot].in_change_log = false;
    }
    changes->changed.count = 0;
    changes->events.count = 0;
}

bool cairn_physics_next_body(const cairn_physics *physics, cairn_body_handle *body)
{
    for (uint32_t slot = body->slot + (body->generation != 0); slot < physics->bodies.count;
         slot++) {
        if (cairn_body_in_use(&physics->bodies.items[slot])) {
            *body = (cairn_body_handle){slot, physics->slots.items[slot].generation};
            return true;
        }
    }
    return false;
}

bool cairn_physics_next_joint(const cairn_physics *physics, cairn_joint_handle *joint)
{
    const cairn_joints *joints = &physics->joints;
    for (uint32_t slot = joint->slot + (joint->generation != 0); slot < joints->all.count; slot++) {
        if (cairn_joint_in_use(&joints->all.items[slot])) {
            *joint = (cairn_joint_handle){slot, joints->all.items[slot].generation};
            return true;
        }
    }
    return false;
}
