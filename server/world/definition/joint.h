/* A joint's definition: read from scenes and commands, and written for exports. */
#pragma once

#include "server/world/definition/joint_settings.h"

/* Its texts point into the document. */
typedef struct cairn_joint_spec {
    cairn_text name;
    cairn_reference a, b;
    cairn_joint_def def; /* without bodies, and without frames unless `has_frames` */
    cairn_position anchor_a, anchor_b;
    cairn_vec3 axis, suspension_axis;
    cairn_quat rotation; /* of a generic joint's frame */
    bool has_frames, has_anchor, has_length;
} cairn_joint_spec;

bool cairn_joint_spec_read(cairn_joint_spec *spec, cairn_fields in);

/* The checked definition for bodies at these poses. `b` is NULL for the world. */
bool cairn_joint_spec_place(const cairn_joint_spec *spec, const cairn_pose *a, const cairn_pose *b,
                            cairn_joint_def *def, cairn_error *error);

/* The keys, but for `name`, `a` and `b`, that make the same joint however its bodies have moved. */
void cairn_joint_write_keys(cairn_map_builder *map, const cairn_joint_def *def);
