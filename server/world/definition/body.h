/* A body's definition: read from scenes and commands, and written for clients and exports. */
#pragma once

#include "server/physics/physics.h"
#include "server/world/definition/map_builder.h"
#include "server/world/definition/mass_distribution.h"
#include "server/world/definition/metadata.h"

/* The keys that `set` shares with a definition. */
#define CAIRN_PROPERTY_KEYS                                                                        \
    "name density mass friction restitution rolling_resistance linear_damping angular_damping "    \
    "gravity_scale center_of_mass inertia inertia_rotation surface_velocity "                      \
    "can_sleep sensor kinematic_contacts group mask locks character owner layers color data"

/* By cairn_body_type, then NULL. */
extern const char *const CAIRN_BODY_TYPE_NAMES[];

/* A complete copy of one body's definition and state. Its holder says who owns the metadata. */
typedef struct cairn_body_record {
    cairn_identity identity;
    cairn_body_def def; /* its tag is the body's id */
} cairn_body_record;

/* A checked definition, which makes one body or a grid of them. */
typedef struct cairn_body_spec {
    cairn_metadata *metadata; /* owned */
    cairn_body_def def;       /* of the first */
    uint32_t count;
    uint32_t count_x, count_z; /* zero without `repeat` */
    cairn_position step;
} cairn_body_spec;

/* Release the spec whether or not this succeeds. */
bool cairn_body_spec_read(cairn_body_spec *spec, cairn_fields in,
                          const cairn_parse_context *context);

/* It borrows the metadata, and has no id. */
cairn_body_record cairn_body_spec_copy(const cairn_body_spec *spec, uint32_t index);

void cairn_body_spec_release(cairn_body_spec *spec);

/* The keys of a `set`. */
typedef struct cairn_body_patch {
    cairn_metadata *metadata; /* owned; its shape may be NULL */
    cairn_body_properties properties;
    cairn_mass_patch mass;
    uint32_t given; /* a bit for each property */
    bool has_name, has_owner, has_layers, has_color, has_data;
    bool has_character; /* the settings that it leaves alone are NaN */
} cairn_body_patch;

/* Release the patch whether or not this succeeds. */
bool cairn_body_patch_read(cairn_body_patch *patch, cairn_fields in,
                           const cairn_parse_context *context);

/* The body as it would be, unchecked. The caller owns a reference to its metadata. */
cairn_body_record cairn_body_patch_apply(const cairn_body_patch *patch, cairn_body_record body);

void cairn_body_patch_release(cairn_body_patch *patch);

/* What a viewer needs, as one map. */
void cairn_body_write_streamed(cairn_buffer *out, cairn_identity identity,
                               const cairn_body_properties *properties);

/* The keys that make the same body again, but for those at their defaults. */
void cairn_body_write_keys(cairn_map_builder *map, const cairn_body_record *body);
