/* Every model in use, by slot. Equal hulls and meshes share one, so they are drawn in one call. */
#pragma once

#include "client/view/scene/model.h"
#include "common/containers/index_map.h"
#include "common/geometry/shape.h"

/* The slots of the unit models. Round ones come in levels of detail, finest first. */
enum {
    CAIRN_DETAIL_LEVELS = 3,
    CAIRN_MODEL_BOX = 0,
    CAIRN_MODEL_BALL = 1,
    CAIRN_MODEL_CYLINDER = CAIRN_MODEL_BALL + CAIRN_DETAIL_LEVELS,
    CAIRN_UNIT_MODEL_COUNT = CAIRN_MODEL_CYLINDER + CAIRN_DETAIL_LEVELS,
};

typedef struct cairn_stored_model {
    cairn_model model;
    uint64_t identity; /* a hash of the content; zero in an empty slot */
    uint32_t users;
    cairn_shape *mesh; /* for ray casts; NULL until the first */
} cairn_stored_model;

typedef struct cairn_model_store {
    CAIRN_ARRAY(cairn_stored_model) slots;
    cairn_index_array empty_slots;
    cairn_index_map slot_of_identity;
} cairn_model_store;

/* Holds the unit models. Release with cairn_model_store_free. */
cairn_model_store cairn_model_store_make(void);
void cairn_model_store_free(cairn_model_store *store);

/* The slot of a model of these triangles, which stays until each acquire has had its release. Equal
 * triangles have an equal `hash`. */
uint32_t cairn_model_store_acquire(cairn_model_store *store, uint64_t hash, cairn_facets facets);

/* The same for a height field. */
uint32_t cairn_model_store_acquire_heightfield(cairn_model_store *store, uint64_t hash,
                                               const cairn_heightfield *field);

/* Does nothing to a unit model. */
void cairn_model_store_release(cairn_model_store *store, uint32_t slot);

/* A new reference to a mesh of the model's triangles, which is built on first use, so that a viewer
 * which only watches builds none. NULL if they make no mesh. */
cairn_shape *cairn_stored_model_mesh(cairn_stored_model *stored);

/* The slot to draw for a model whose radius spans `pixels`. */
uint32_t cairn_model_at_detail(uint32_t slot, float pixels);
