/* The limits, motor and spring of one axis of a joint, as scenes and commands give them. */
#pragma once

#include "proto/schema/fields.h"
#include "server/physics/physics.h"
#include "server/world/definition/map_builder.h"

#define CAIRN_SPRING_KEYS "frequency damping stiffness damping_coefficient rest"

/* How an axis's keys are laid out. */
typedef enum cairn_axis_form {
    CAIRN_AXIS_FORM_NESTED,     /* `limits`, and the maps `motor` and `spring` */
    CAIRN_AXIS_FORM_SUSPENSION, /* `limits`, beside a spring's keys */
    CAIRN_AXIS_FORM_STEERING,   /* `limits`, beside a servo's keys */
} cairn_axis_form;

/* Changes to an axis. A zeroed one changes nothing. */
typedef struct cairn_axis_patch {
    cairn_joint_axis value;
    uint16_t stated, removed; /* a bit for each key that had a value, or was nil */
} cairn_axis_patch;

/* Reads the keys of `form`. The caller has checked that the map has no unknown ones. If
 * `target_rotation` is not NULL, the motor's `target` is a rotation, and goes there. */
bool cairn_axis_patch_read(cairn_axis_patch *patch, cairn_axis_form form, cairn_fields in,
                           cairn_quat *target_rotation);

/* A patch that locks the axis, and removes all that it has. */
cairn_axis_patch cairn_axis_patch_lock(void);

bool cairn_axis_patch_states_target(const cairn_axis_patch *patch);
bool cairn_axis_patch_states_rest(const cairn_axis_patch *patch);

/* Refuses what would leave a motor or a spring incomplete. Ranges are the engine's to check. */
bool cairn_axis_patch_apply(const cairn_axis_patch *patch, cairn_axis_form form,
                            cairn_joint_axis *axis, cairn_error *error);

/* The keys that make the same axis again. `target_rotation` is as for reading. */
void cairn_axis_write_keys(cairn_map_builder *map, cairn_axis_form form,
                           const cairn_joint_axis *axis, const cairn_quat *target_rotation);

/* An absent key gives limits that are not enabled. */
bool cairn_joint_limits_read(cairn_fields in, const char *key, cairn_joint_limits *limits);
void cairn_joint_limits_write(cairn_map_builder *map, const char *key, cairn_joint_limits limits);
