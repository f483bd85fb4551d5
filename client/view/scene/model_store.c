#include "client/view/scene/model_store.h"

/* Up to each size, the outline is within about a third of a pixel of a circle. */
static const struct {
    uint32_t segments;
    float max_pixels;
} levels[CAIRN_DETAIL_LEVELS] = {{48, INFINITY}, {20, 28}, {8, 5}};

static void add_unit_model(cairn_model_store *store, cairn_model model)
{
    const cairn_stored_model stored = {model, .identity = store->slots.count + 1};
    cairn_array_push(&store->slots, stored);
}

cairn_model_store cairn_model_store_make(void)
{
    cairn_model_store store = {0};
    add_unit_model(&store, cairn_model_box());
    for (size_t i = 0; i < CAIRN_DETAIL_LEVELS; i++) {
        add_unit_model(&store, cairn_model_ball(levels[i].segments));
    }
    for (size_t i = 0; i < CAIRN_DETAIL_LEVELS; i++) {
        add_unit_model(&store, cairn_model_cylinder(levels[i].segments));
    }
    return store;
}

void cairn_model_store_free(cairn_model_store *store)
{
    for (uint32_t i = 0; i < store->slots.count; i++) {
        cairn_model_free(&store->slots.items[i].model);
        cairn_shape_release(store->slots.items[i].mesh);
    }
    cairn_array_free(&store->slots);
    cairn_array_free(&store->empty_slots);
    cairn_index_map_free(&store->slot_of_identity);
}

static uint32_t take_empty_slot(cairn_model_store *store)
{
    if (store->empty_slots.count > 0) {
        return cairn_array_pop(&store->empty_slots);
    }
    cairn_array_push(&store->slots, (cairn_stored_model){0});
    return store->slots.count - 1;
}

/* The first user fills the slot. */
static uint32_t add_user(cairn_model_store *store, uint64_t hash)
{
    const uint64_t identity = hash | UINT64_C(1) << 63; /* never zero, nor a unit model's */
    uint32_t slot = cairn_index_map_get(&store->slot_of_identity, identity);
    if (slot == CAIRN_NO_INDEX) {
        slot = take_empty_slot(store);
        store->slots.items[slot] = (cairn_stored_model){.identity = identity};
        cairn_index_map_put(&store->slot_of_identity, identity, slot);
    }
    store->slots.items[slot].users++;
    return slot;
}

uint32_t cairn_model_store_acquire(cairn_model_store *store, uint64_t hash, cairn_facets facets)
{
    const uint32_t slot = add_user(store, hash);
    if (store->slots.items[slot].users == 1) {
        store->slots.items[slot].model = cairn_model_facets(facets);
    }
    return slot;
}

/* Its shape is built at once: that costs little more than a copy, where a mesh would take seconds.
 */
uint32_t cairn_model_store_acquire_heightfield(cairn_model_store *store, uint64_t hash,
                                               const cairn_heightfield *field)
{
    const uint32_t slot = add_user(store, hash);
    cairn_stored_model *stored = &store->slots.items[slot];
    if (stored->users == 1) {
        const cairn_shape_def def = {CAIRN_SHAPE_HEIGHTFIELD, .heightfield = *field};
        stored->model = cairn_model_heightfield(field);
        stored->mesh = cairn_shape_create(&def, &(cairn_error){0});
    }
    return slot;
}

void cairn_model_store_release(cairn_model_store *store, uint32_t slot)
{
    cairn_stored_model *stored = &store->slots.items[slot];
    if (slot >= CAIRN_UNIT_MODEL_COUNT && --stored->users == 0) {
        cairn_index_map_remove(&store->slot_of_identity, stored->identity);
        cairn_model_free(&stored->model);
        cairn_shape_release(stored->mesh);
        *stored = (cairn_stored_model){0};
        cairn_array_push(&store->empty_slots, slot);
    }
}

cairn_shape *cairn_stored_model_mesh(cairn_stored_model *stored)
{
    const cairn_model *model = &stored->model;
    if (!stored->mesh && model->indices.count > 0) {
        cairn_vec3 *points = cairn_allocate(model->vertices.count, sizeof *points);
        for (uint32_t i = 0; i < model->vertices.count; i++) {
            points[i] = model->vertices.items[i].position;
        }
        const cairn_shape_def def = {CAIRN_SHAPE_MESH, .points = points,
                                     .point_count = model->vertices.count,
                                     .triangles = (const cairn_triangle *)model->indices.items,
                                     .triangle_count = model->indices.count / 3};
        stored->mesh = cairn_shape_create(&def, &(cairn_error){0});
        free(points);
    }
    return stored->mesh ? cairn_shape_retain(stored->mesh) : NULL;
}

uint32_t cairn_model_at_detail(uint32_t slot, float pixels)
{
    if (slot != CAIRN_MODEL_BALL && slot != CAIRN_MODEL_CYLINDER) {
        return slot;
    }
    uint32_t level = CAIRN_DETAIL_LEVELS - 1;
    while (level > 0 && !(pixels <= levels[level].max_pixels)) {
        level--;
    }
    return slot + level;
}
