#include "client/view/scene/scene.h"

#include "client/view/scene/convert.h"
#include "common/math/mat3.h"

#define GROUND_MIN_WIDTH 6.0  /* m, both ways */
#define GROUND_MAX_RELIEF 0.5 /* height over width */
#define GROUND_MIN_UP 0.999f  /* the cosine of its tilt */
#define FLOOR_MIN_REACH 40.0f /* m: a box this wide is a floor, with nothing under it to shade */
#define GHOST_COLOR 0xff2d95
#define GHOST_SWELL 1.02f /* or it would flicker in the surface of a body at the same pose */

cairn_view_scene cairn_view_scene_make(void)
{
    return (cairn_view_scene){.models = cairn_model_store_make()};
}

static void free_objects(cairn_view_scene *scene)
{
    cairn_array_free(&scene->objects);
    cairn_array_free(&scene->parts);
    cairn_array_free(&scene->placements);
    cairn_index_map_free(&scene->object_of_id);
}

void cairn_view_scene_free(cairn_view_scene *scene)
{
    free_objects(scene);
    cairn_array_free(&scene->joint_parts);
    cairn_array_free(&scene->ghost_parts);
    cairn_model_store_free(&scene->models);
    cairn_palette_free(&scene->palette);
}

static cairn_view_part unit_part(uint32_t model, cairn_vec3 scale, float stretch)
{
    return (cairn_view_part){.model = model, .scale = scale, .stretch = stretch};
}

static cairn_view_part part_of_shape(cairn_model_store *models, const cairn_client_shape *shape)
{
    const float radius = (float)shape->radius;
    const float half_length = (float)shape->length / 2;
    switch (shape->type) {
    case CAIRN_CLIENT_SHAPE_BOX:
        return unit_part(CAIRN_MODEL_BOX, vec3_scale(vec3_from_client(shape->size), 0.5f), 0);
    case CAIRN_CLIENT_SHAPE_SPHERE:
        return unit_part(CAIRN_MODEL_BALL, (cairn_vec3){radius, radius, radius}, 0);
    case CAIRN_CLIENT_SHAPE_CAPSULE:
        return unit_part(CAIRN_MODEL_BALL, (cairn_vec3){radius, radius, radius}, half_length);
    case CAIRN_CLIENT_SHAPE_CYLINDER:
        return unit_part(CAIRN_MODEL_CYLINDER, (cairn_vec3){radius, half_length, radius}, 0);
    default:
        break;
    }
    const cairn_client_heightfield *grid = shape->heightfield;
    if (grid) {
        const cairn_heightfield field = {grid->samples, grid->columns, grid->rows,
                                         grid->cell,    grid->base,    grid->height};
        return unit_part(cairn_model_store_acquire_heightfield(models, shape->hash, &field),
                         (cairn_vec3){1, 1, 1}, 0);
    }
    const cairn_facets facets = {(const cairn_vec3 *)shape->vertices, (uint32_t)shape->vertex_count,
                                 shape->triangles, (uint32_t)shape->triangle_count};
    return unit_part(cairn_model_store_acquire(models, shape->hash, facets), (cairn_vec3){1, 1, 1},
                     0);
}

/* The library bounds how deep compounds nest. */
static void add_parts(cairn_view_scene *scene, const cairn_client_shape *shape,
                      cairn_transform place)
{
    if (shape->type == CAIRN_CLIENT_SHAPE_COMPOUND) {
        for (size_t i = 0; i < shape->child_count; i++) {
            const cairn_client_child *child = &shape->children[i];
            const cairn_transform inner = {vec3_from_client(child->position),
                                           quat_from_client(child->rotation)};
            add_parts(scene, child->shape, transform_mul(place, inner));
        }
    } else if (shape->type != CAIRN_CLIENT_SHAPE_UNKNOWN) {
        cairn_view_part part = part_of_shape(&scene->models, shape);
        part.radius = (float)shape->reach;
        cairn_array_push(&scene->parts, part);
        cairn_array_push(&scene->placements, place);
    }
}

static bool is_ground(const cairn_view_scene *scene, const cairn_view_object *object)
{
    if (object->part_count != 1) {
        return false;
    }
    const cairn_view_part *part = &scene->parts.items[object->first_part];
    const cairn_model *model = &scene->models.slots.items[part->model].model;
    const cairn_vec3 size =
        vec3_mul(vec3_sub(model->high, model->low), cairn_view_part_half_size(part));
    const float width = cairn_min(size.x, size.z);
    return width >= GROUND_MIN_WIDTH && size.y <= GROUND_MAX_RELIEF * width &&
           quat_rotate(object->pose.rotation, (cairn_vec3){0, 1, 0}).y >= GROUND_MIN_UP;
}

static cairn_view_role role_of(const cairn_view_scene *scene, const cairn_view_object *object,
                               const cairn_client_definition *definition)
{
    if (definition->sensor) {
        return CAIRN_ROLE_SENSOR;
    }
    if (definition->type == CAIRN_CLIENT_STATIC) {
        return is_ground(scene, object) ? CAIRN_ROLE_GROUND : CAIRN_ROLE_SCENERY;
    }
    return definition->type == CAIRN_CLIENT_DYNAMIC ? CAIRN_ROLE_DYNAMIC : CAIRN_ROLE_KINEMATIC;
}

static cairn_pose pose_of_part(const cairn_view_scene *scene, uint32_t part, cairn_pose body)
{
    const cairn_transform place = scene->placements.items[part];
    return (cairn_pose){pose_place(body, place.position), quat_mul(body.rotation, place.rotation)};
}

static void place_parts(cairn_view_scene *scene, const cairn_view_object *object)
{
    for (uint32_t i = object->first_part; i < object->first_part + object->part_count; i++) {
        scene->parts.items[i].pose = pose_of_part(scene, i, object->pose);
    }
    scene->revision++;
}

static void style_parts(cairn_view_scene *scene, const cairn_view_object *object)
{
    const cairn_color color = cairn_palette_tinted(object->color, object->tint);
    for (uint32_t i = 0; i < object->part_count; i++) {
        cairn_view_part *part = &scene->parts.items[object->first_part + i];
        part->color = color;
        part->selected = object->id == scene->selected;
        part->gridded = object->role == CAIRN_ROLE_GROUND;
        part->transparent = object->role == CAIRN_ROLE_SENSOR;
        part->casts_shadow =
            !(part->gridded && part->model == CAIRN_MODEL_BOX && part->radius >= FLOOR_MIN_REACH);
    }
    scene->revision++;
}

static bool is_tinted(const cairn_view_scene *scene, const cairn_client_body *body)
{
    const bool is_uncolored =
        body->definition->color == CAIRN_CLIENT_NO_COLOR && !body->definition->character;
    return body->asleep && (scene->tinting == CAIRN_TINT_ALL ||
                            (scene->tinting == CAIRN_TINT_UNCOLORED && is_uncolored));
}

/* `before` is the same body in the old scene, or NULL. */
static void add_object(cairn_view_scene *scene, const cairn_client_body *body,
                       const cairn_view_object *before)
{
    cairn_view_object object = {.id = body->id,
                                .pose = pose_from_client(body),
                                .tint = before ? before->tint : (float)is_tinted(scene, body),
                                .reach = (float)body->definition->shape->reach,
                                .first_part = scene->parts.count};
    add_parts(scene, body->definition->shape, (cairn_transform){.rotation = CAIRN_QUAT_IDENTITY});
    object.part_count = scene->parts.count - object.first_part;
    object.role = role_of(scene, &object, body->definition);
    object.color = cairn_palette_color(&scene->palette, body, object.role == CAIRN_ROLE_GROUND);
    place_parts(scene, &object);
    style_parts(scene, &object);
    scene->has_ground |= object.role == CAIRN_ROLE_GROUND;
    cairn_index_map_put(&scene->object_of_id, object.id, scene->objects.count);
    cairn_array_push(&scene->objects, object);
}

/* The old parts release their models last, so that those still needed are not built again. */
static void rebuild(cairn_view_scene *scene, const cairn_client_frame *frame)
{
    cairn_view_scene old = *scene;
    *scene = (cairn_view_scene){.joint_parts = old.joint_parts,
                                .ghost_parts = old.ghost_parts,
                                .models = old.models,
                                .palette = old.palette,
                                .selected = old.selected,
                                .tinting = old.tinting,
                                .roster = frame->roster,
                                .revision = old.revision + 1};
    for (size_t i = 0; i < frame->body_count; i++) {
        add_object(scene, &frame->bodies[i], cairn_view_scene_find(&old, frame->bodies[i].id));
    }
    for (uint32_t i = 0; i < old.parts.count; i++) {
        cairn_model_store_release(&scene->models, old.parts.items[i].model);
    }
    free_objects(&old);
}

static bool same_pose(cairn_pose a, cairn_pose b)
{
    return a.position.x == b.position.x && a.position.y == b.position.y &&
           a.position.z == b.position.z && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

void cairn_view_scene_update(cairn_view_scene *scene, const cairn_client_frame *frame,
                             float seconds)
{
    if (frame->roster != scene->roster || frame->body_count != scene->objects.count) {
        rebuild(scene, frame);
    }
    const float fade = frame->cut ? 1 : seconds / CAIRN_TINT_SECONDS;
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        cairn_view_object *object = &scene->objects.items[i];
        const cairn_pose pose = pose_from_client(&frame->bodies[i]);
        const bool tinted = is_tinted(scene, &frame->bodies[i]);
        const float tint = tinted ? cairn_min(object->tint + fade, 1) : 0;
        if (!same_pose(pose, object->pose)) {
            object->pose = pose;
            place_parts(scene, object);
        }
        if (tint != object->tint) {
            object->tint = tint;
            style_parts(scene, object);
        }
    }
}

const cairn_view_object *cairn_view_scene_find(const cairn_view_scene *scene, cairn_id id)
{
    const uint32_t index =
        id == CAIRN_NO_ID ? CAIRN_NO_INDEX : cairn_index_map_get(&scene->object_of_id, id);
    return index == CAIRN_NO_INDEX ? NULL : &scene->objects.items[index];
}

void cairn_view_scene_select(cairn_view_scene *scene, cairn_id id)
{
    const cairn_view_object *changed[] = {cairn_view_scene_find(scene, scene->selected),
                                          cairn_view_scene_find(scene, id)};
    scene->selected = id;
    for (size_t i = 0; i < CAIRN_COUNT_OF(changed); i++) {
        if (changed[i]) {
            style_parts(scene, changed[i]);
        }
    }
}

static void add_ghost(cairn_view_scene *scene, const cairn_view_object *object, cairn_pose pose,
                      uint32_t count_before)
{
    cairn_view_part_array *parts = &scene->ghost_parts;
    for (uint32_t i = object->first_part; i < object->first_part + object->part_count; i++) {
        cairn_view_part part = scene->parts.items[i];
        part.pose = pose_of_part(scene, i, pose);
        part.scale = vec3_scale(part.scale, GHOST_SWELL);
        part.color = cairn_color_from_srgb(GHOST_COLOR);
        part.transparent = true;
        part.gridded = part.selected = false;
        scene->revision +=
            parts->count < count_before && !same_pose(parts->items[parts->count].pose, part.pose);
        cairn_array_push(parts, part);
    }
}

void cairn_view_scene_set_ghosts(cairn_view_scene *scene, const cairn_ghost *ghosts, size_t count)
{
    const uint32_t count_before = scene->ghost_parts.count;
    scene->ghost_parts.count = 0;
    for (size_t i = 0; i < count; i++) {
        const cairn_view_object *object = cairn_view_scene_find(scene, ghosts[i].id);
        if (object) {
            add_ghost(scene, object, ghosts[i].pose, count_before);
        }
    }
    scene->revision += scene->ghost_parts.count != count_before;
}

/* Half the size of the world-aligned box around a rotated one. */
static cairn_vec3 rotated_half_size(cairn_vec3 half, cairn_quat rotation)
{
    const cairn_mat3 axes = mat3_from_quat(rotation);
    return mat3_apply((cairn_mat3){vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)}, half);
}

cairn_view_bounds cairn_view_scene_object_bounds(const cairn_view_scene *scene,
                                                 const cairn_view_object *object)
{
    cairn_vec3 low = {0};
    cairn_vec3 high = {0};
    for (uint32_t i = 0; i < object->part_count; i++) {
        const cairn_view_part *part = &scene->parts.items[object->first_part + i];
        const cairn_model *model = &scene->models.slots.items[part->model].model;
        const cairn_vec3 middle = vec3_lerp(model->low, model->high, 0.5f);
        const cairn_vec3 centre =
            position_sub(pose_place(part->pose, middle), object->pose.position);
        const bool sphere = part->model == CAIRN_MODEL_BALL && part->stretch == 0;
        const cairn_vec3 half = rotated_half_size(
            vec3_mul(vec3_sub(model->high, middle), cairn_view_part_half_size(part)),
            sphere ? CAIRN_QUAT_IDENTITY : part->pose.rotation);
        low = i == 0 ? vec3_sub(centre, half) : vec3_min(low, vec3_sub(centre, half));
        high = i == 0 ? vec3_add(centre, half) : vec3_max(high, vec3_add(centre, half));
    }
    return (cairn_view_bounds){position_add(object->pose.position, low),
                               position_add(object->pose.position, high)};
}
