/* The render scene: an object for each body of a frame, made of coloured, placed models. */
#pragma once

#include "client/view/scene/camera.h"
#include "client/view/scene/model_store.h"
#include "client/view/scene/palette.h"
#include "common/id.h"

#define CAIRN_TINT_SECONDS 0.35f /* a sleeper's tint fades in over this; waking shows at once */

typedef enum cairn_view_role {
    CAIRN_ROLE_DYNAMIC,
    CAIRN_ROLE_KINEMATIC,
    CAIRN_ROLE_SCENERY, /* static */
    CAIRN_ROLE_GROUND,  /* static, wide and level: it carries the grid */
    CAIRN_ROLE_SENSOR,
} cairn_view_role;

/* Which sleepers are tinted blue. */
typedef enum cairn_tint_choice {
    CAIRN_TINT_UNCOLORED, /* those with no `color` of their own, but no character */
    CAIRN_TINT_NONE,
    CAIRN_TINT_ALL,
    CAIRN_TINT_COUNT
} cairn_tint_choice;

/* One model in the world. */
typedef struct cairn_view_part {
    cairn_pose pose;
    cairn_vec3 scale;
    float stretch; /* m that each half of a ball moves along y, to make a capsule */
    float radius;  /* m from its origin to its farthest point */
    uint32_t model;
    cairn_color color;
    bool gridded;
    bool transparent; /* casts no shadow */
    bool selected;
    bool casts_shadow;
} cairn_view_part;

typedef struct cairn_view_object {
    cairn_id id;
    cairn_pose pose;
    cairn_view_role role;
    cairn_color color; /* when awake */
    float tint;        /* from 0 for awake to 1 for asleep */
    float reach;       /* m from its origin to its farthest point */
    uint32_t first_part, part_count;
} cairn_view_object;

typedef CAIRN_ARRAY(cairn_view_part) cairn_view_part_array;

typedef struct cairn_view_scene {
    CAIRN_ARRAY(cairn_view_object) objects; /* in the order of the frame's bodies */
    cairn_view_part_array parts;
    CAIRN_ARRAY(cairn_transform) placements; /* of each part within its object */
    cairn_view_part_array joint_parts;       /* the rods and pins that show joints */
    cairn_view_part_array ghost_parts;       /* the outlines that show true poses */
    cairn_index_map object_of_id;
    cairn_model_store models;
    cairn_palette palette;
    cairn_id selected;
    cairn_tint_choice tinting;
    bool has_ground;
    uint64_t roster;
    uint64_t revision; /* changes whenever the picture would */
} cairn_view_scene;

/* Release with cairn_view_scene_free. It keeps no pointer into any frame. */
cairn_view_scene cairn_view_scene_make(void);
void cairn_view_scene_free(cairn_view_scene *scene);

/* `seconds` have passed since the last update. */
void cairn_view_scene_update(cairn_view_scene *scene, const cairn_client_frame *frame,
                             float seconds);

/* NULL if there is none. Valid until the next update. */
const cairn_view_object *cairn_view_scene_find(const cairn_view_scene *scene, cairn_id id);

/* Takes CAIRN_NO_ID. */
void cairn_view_scene_select(cairn_view_scene *scene, cairn_id id);

/* A body at another pose than the one that is shown. */
typedef struct cairn_ghost {
    cairn_id id;
    cairn_pose pose;
} cairn_ghost;

/* Replaces the ghosts. Call it after each update. One whose body is not there is left out. */
void cairn_view_scene_set_ghosts(cairn_view_scene *scene, const cairn_ghost *ghosts, size_t count);

cairn_view_bounds cairn_view_scene_object_bounds(const cairn_view_scene *scene,
                                                 const cairn_view_object *object);

/* Half the size of the box that holds a part's unit model. */
static inline cairn_vec3 cairn_view_part_half_size(const cairn_view_part *part)
{
    return (cairn_vec3){part->scale.x, part->scale.y + part->stretch, part->scale.z};
}
