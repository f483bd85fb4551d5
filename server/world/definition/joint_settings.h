/* All of a joint but its type, bodies and frames. A definition gives these settings to a bare
 * joint, and `set_joint` merges them into a live one. */
#pragma once

#include "server/world/definition/joint_axis.h"

/* The settings of any type. */
#define CAIRN_JOINT_SETTING_KEYS                                                                   \
    "motor steering limits spring axes suspension twist_limits length friction collide "           \
    "break_force break_torque"

/* By cairn_joint_type. The grab's is NULL, since users cannot name it. */
extern const char *const CAIRN_JOINT_TYPE_NAMES[CAIRN_JOINT_TYPE_COUNT];

/* The key of one of the `axes` of a generic joint or a wheel, as "rotation_y" or "steering". */
const char *cairn_joint_axis_key(cairn_joint_type type, cairn_axis axis);

/* It is read without knowing the joint's type, as a script's entries must be. */
typedef struct cairn_joint_patch {
    uint32_t mentioned;    /* a bit for each setting that had a value, or was nil */
    cairn_axis_patch main; /* of the joint's position */
    cairn_axis_patch axes[CAIRN_AXIS_COUNT];
    bool target_is_rotation;
    cairn_quat target_rotation;
    cairn_joint_limits twist_limits;
    float length, friction, break_force, break_torque;
    bool collide;
} cairn_joint_patch;

/* The caller has checked that the map has no unknown keys. A suspension's `axis` is passed over. */
bool cairn_joint_patch_read(cairn_joint_patch *patch, cairn_fields in);

/* Refuses what the joint's type has not, and then leaves `def` partly changed. Ranges are for
 * cairn_joint_check. */
bool cairn_joint_patch_apply(const cairn_joint_patch *patch, cairn_joint_def *def,
                             cairn_error *error);

/* The keys that give a bare joint these settings. */
void cairn_joint_write_settings(cairn_map_builder *map, const cairn_joint_def *def);
