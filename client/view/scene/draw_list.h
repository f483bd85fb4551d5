/* The parts that one pass needs, relative to the eye, in batches of one model. */
#pragma once

#include "client/view/scene/scene.h"
#include "client/view/scene/sun.h"

/* The body shader reads this layout. */
typedef struct cairn_instance {
    cairn_vec3 position; /* from the eye */
    float stretch;
    cairn_quat rotation;
    cairn_vec3 scale;
    float selected; /* 1 if selected */
    cairn_color color;
} cairn_instance;

typedef struct cairn_batch {
    uint32_t model;
    bool gridded;
    uint32_t first, count; /* of the instances */
} cairn_batch;

/* A zeroed one is empty. Filling it again reuses its memory. */
typedef struct cairn_draw_list {
    CAIRN_ARRAY(cairn_instance) instances;
    CAIRN_ARRAY(cairn_batch) batches;
    CAIRN_ARRAY(struct cairn_draw_entry) entries, sorted;
    cairn_index_array tallies;
} cairn_draw_list;

/* Near parts come first and the ground last, so that the depth test spares the hidden pixels.
 * `pixels` is the picture's height. */
void cairn_draw_list_opaque(cairn_draw_list *list, const cairn_view_scene *scene,
                            const cairn_viewpoint *viewpoint, int pixels);
void cairn_draw_list_transparent(cairn_draw_list *list, const cairn_view_scene *scene,
                                 const cairn_viewpoint *viewpoint, int pixels);

void cairn_draw_list_casters(cairn_draw_list *list, const cairn_view_scene *scene,
                             const cairn_viewpoint *viewpoint, const cairn_cascade *cascade,
                             int texels);

void cairn_draw_list_free(cairn_draw_list *list);
