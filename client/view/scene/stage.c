#include "client/view/scene/stage.h"

#include "client/view/scene/convert.h"
#include "common/math/mat3.h"

#define GROUND_MIN_WIDTH 6.0  /* m, both ways */
#define GROUND_MAX_RELIEF 0.5 /* height over width */
#define GROUND_MIN_UP 0.999f  /* the cosine of its tilt */
#define FLOOR_MIN_REACH 40.0f /* m: a box this wide is a floor, with nothing under it to shade */

cairn_stage cairn_stage_make(void)
{
    return (cairn_stage){.models = cairn_model_store_make()};
}

static void free_actors(cairn_stage *stage)
{
    cairn_array_free(&stage->actors);
    cairn_array_free(&stage->parts);
    cairn_array_free(&stage->placements);
    cairn_index_map_free(&stage->actor_of_id);
}

void cairn_stage_free(cairn_stage *stage)
{
    free_actors(stage);
    cairn_array_free(&stage->fittings);
    cairn_model_store_free(&stage->models);
    cairn_palette_free(&stage->palette);
}

static cairn_part unit_part(uint32_t model, cairn_vec3 scale, float stretch)
{
    return (cairn_part){.model = model, .scale = scale, .stretch = stretch};
}

static cairn_part part_of_shape(cairn_model_store *models, const cairn_client_shape *shape)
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
    const cairn_facets facets = {(const cairn_vec3 *)shape->vertices, (uint32_t)shape->vertex_count,
                                 shape->triangles, (uint32_t)shape->triangle_count};
    return unit_part(cairn_model_store_acquire(models, shape->hash, facets), (cairn_vec3){1, 1, 1},
                     0);
}

/* The library bounds how deep compounds nest. */
static void add_parts(cairn_stage *stage, const cairn_client_shape *shape, cairn_transform place)
{
    if (shape->type == CAIRN_CLIENT_SHAPE_COMPOUND) {
        for (size_t i = 0; i < shape->child_count; i++) {
            const cairn_client_child *child = &shape->children[i];
            const cairn_transform inner = {vec3_from_client(child->position),
                                           quat_from_client(child->rotation)};
            add_parts(stage, child->shape, transform_mul(place, inner));
        }
    } else if (shape->type != CAIRN_CLIENT_SHAPE_UNKNOWN) {
        cairn_part part = part_of_shape(&stage->models, shape);
        part.radius = (float)shape->reach;
        cairn_array_push(&stage->parts, part);
        cairn_array_push(&stage->placements, place);
    }
}

static bool is_ground(const cairn_stage *stage, const cairn_actor *actor)
{
    if (actor->part_count != 1) {
        return false;
    }
    const cairn_part *part = &stage->parts.items[actor->first_part];
    const cairn_model *model = &stage->models.slots.items[part->model].model;
    const cairn_vec3 size = vec3_mul(vec3_sub(model->high, model->low), cairn_part_half_size(part));
    const float width = cairn_min(size.x, size.z);
    return width >= GROUND_MIN_WIDTH && size.y <= GROUND_MAX_RELIEF * width &&
           quat_rotate(actor->pose.rotation, (cairn_vec3){0, 1, 0}).y >= GROUND_MIN_UP;
}

static cairn_role role_of(const cairn_stage *stage, const cairn_actor *actor,
                          const cairn_client_definition *definition)
{
    if (definition->sensor) {
        return CAIRN_ROLE_SENSOR;
    }
    if (definition->type == CAIRN_CLIENT_STATIC) {
        return is_ground(stage, actor) ? CAIRN_ROLE_GROUND : CAIRN_ROLE_SCENERY;
    }
    return definition->type == CAIRN_CLIENT_DYNAMIC ? CAIRN_ROLE_DYNAMIC : CAIRN_ROLE_KINEMATIC;
}

static void place_parts(cairn_stage *stage, const cairn_actor *actor)
{
    for (uint32_t i = actor->first_part; i < actor->first_part + actor->part_count; i++) {
        const cairn_transform place = stage->placements.items[i];
        stage->parts.items[i].pose = (cairn_pose){pose_place(actor->pose, place.position),
                                                  quat_mul(actor->pose.rotation, place.rotation)};
    }
    stage->revision++;
}

static void dress_parts(cairn_stage *stage, const cairn_actor *actor)
{
    const cairn_color color = cairn_palette_tinted(actor->color, actor->tint);
    for (uint32_t i = 0; i < actor->part_count; i++) {
        cairn_part *part = &stage->parts.items[actor->first_part + i];
        part->color = color;
        part->selected = actor->id == stage->selected;
        part->gridded = actor->role == CAIRN_ROLE_GROUND;
        part->glassy = actor->role == CAIRN_ROLE_SENSOR;
        part->casts_shadow =
            !(part->gridded && part->model == CAIRN_MODEL_BOX && part->radius >= FLOOR_MIN_REACH);
    }
    stage->revision++;
}

/* `before` is the same body on the stage as it was, or NULL. */
static void add_actor(cairn_stage *stage, const cairn_client_body *body, const cairn_actor *before)
{
    cairn_actor actor = {.id = body->id,
                         .pose = pose_from_client(body),
                         .tint = before ? before->tint : (float)body->asleep,
                         .reach = (float)body->definition->shape->reach,
                         .first_part = stage->parts.count};
    add_parts(stage, body->definition->shape, (cairn_transform){.rotation = CAIRN_QUAT_IDENTITY});
    actor.part_count = stage->parts.count - actor.first_part;
    actor.role = role_of(stage, &actor, body->definition);
    actor.color = cairn_palette_color(&stage->palette, body, actor.role == CAIRN_ROLE_GROUND);
    place_parts(stage, &actor);
    dress_parts(stage, &actor);
    stage->has_ground |= actor.role == CAIRN_ROLE_GROUND;
    cairn_index_map_put(&stage->actor_of_id, actor.id, stage->actors.count);
    cairn_array_push(&stage->actors, actor);
}

/* The old parts let go of their models last, so that those still needed are not built again. */
static void recast(cairn_stage *stage, const cairn_client_frame *frame)
{
    cairn_stage old = *stage;
    *stage = (cairn_stage){.fittings = old.fittings,
                           .models = old.models,
                           .palette = old.palette,
                           .selected = old.selected,
                           .untinted = old.untinted,
                           .roster = frame->roster,
                           .revision = old.revision + 1};
    for (size_t i = 0; i < frame->body_count; i++) {
        add_actor(stage, &frame->bodies[i], cairn_stage_find(&old, frame->bodies[i].id));
    }
    for (uint32_t i = 0; i < old.parts.count; i++) {
        cairn_model_store_release(&stage->models, old.parts.items[i].model);
    }
    free_actors(&old);
}

static bool same_pose(cairn_pose a, cairn_pose b)
{
    return a.position.x == b.position.x && a.position.y == b.position.y &&
           a.position.z == b.position.z && a.rotation.x == b.rotation.x &&
           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
           a.rotation.w == b.rotation.w;
}

void cairn_stage_update(cairn_stage *stage, const cairn_client_frame *frame, float seconds)
{
    if (frame->roster != stage->roster || frame->body_count != stage->actors.count) {
        recast(stage, frame);
    }
    const float fade = frame->cut ? 1 : seconds / CAIRN_TINT_SECONDS;
    for (uint32_t i = 0; i < stage->actors.count; i++) {
        cairn_actor *actor = &stage->actors.items[i];
        const cairn_pose pose = pose_from_client(&frame->bodies[i]);
        const bool tinted = frame->bodies[i].asleep && !stage->untinted;
        const float tint = tinted ? cairn_min(actor->tint + fade, 1) : 0;
        if (!same_pose(pose, actor->pose)) {
            actor->pose = pose;
            place_parts(stage, actor);
        }
        if (tint != actor->tint) {
            actor->tint = tint;
            dress_parts(stage, actor);
        }
    }
}

const cairn_actor *cairn_stage_find(const cairn_stage *stage, cairn_id id)
{
    const uint32_t index =
        id == CAIRN_NO_ID ? CAIRN_NO_INDEX : cairn_index_map_get(&stage->actor_of_id, id);
    return index == CAIRN_NO_INDEX ? NULL : &stage->actors.items[index];
}

void cairn_stage_select(cairn_stage *stage, cairn_id id)
{
    const cairn_actor *changed[] = {cairn_stage_find(stage, stage->selected),
                                    cairn_stage_find(stage, id)};
    stage->selected = id;
    for (size_t i = 0; i < CAIRN_COUNT_OF(changed); i++) {
        if (changed[i]) {
            dress_parts(stage, changed[i]);
        }
    }
}

/* Half the size of the world-aligned box around a turned one. */
static cairn_vec3 turned_half_size(cairn_vec3 half, cairn_quat rotation)
{
    const cairn_mat3 axes = mat3_from_quat(rotation);
    return mat3_apply((cairn_mat3){vec3_abs(axes.x), vec3_abs(axes.y), vec3_abs(axes.z)}, half);
}

cairn_bounds cairn_stage_actor_bounds(const cairn_stage *stage, const cairn_actor *actor)
{
    cairn_vec3 low = {0};
    cairn_vec3 high = {0};
    for (uint32_t i = 0; i < actor->part_count; i++) {
        const cairn_part *part = &stage->parts.items[actor->first_part + i];
        const cairn_model *model = &stage->models.slots.items[part->model].model;
        const cairn_vec3 middle = vec3_lerp(model->low, model->high, 0.5f);
        const cairn_vec3 centre =
            position_sub(pose_place(part->pose, middle), actor->pose.position);
        const bool sphere = part->model == CAIRN_MODEL_BALL && part->stretch == 0;
        const cairn_vec3 half =
            turned_half_size(vec3_mul(vec3_sub(model->high, middle), cairn_part_half_size(part)),
                             sphere ? CAIRN_QUAT_IDENTITY : part->pose.rotation);
        low = i == 0 ? vec3_sub(centre, half) : vec3_min(low, vec3_sub(centre, half));
        high = i == 0 ? vec3_add(centre, half) : vec3_max(high, vec3_add(centre, half));
    }
    return (cairn_bounds){position_add(actor->pose.position, low),
                          position_add(actor->pose.position, high)};
}
