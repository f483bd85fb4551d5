/* Writes the map of a checkpoint. restore.c reads it, key for key. */
#include "server/world/checkpoint/format.h"

#include "server/world/state.h"

/* Numbers things by their address, in the order that they are first met. */
typedef struct census {
    cairn_index_map numbers;
    CAIRN_ARRAY(const void *) members;
} census;

static uint32_t enrol(census *list, const void *member)
{
    uint32_t number = cairn_index_map_get(&list->numbers, (uintptr_t)member);
    if (number == CAIRN_NO_INDEX) {
        number = list->members.count;
        cairn_index_map_put(&list->numbers, (uintptr_t)member, number);
        cairn_array_push(&list->members, member);
    }
    return number;
}

static void free_census(census *list)
{
    cairn_index_map_free(&list->numbers);
    cairn_array_free(&list->members);
}

static void write_label(cairn_buffer *out, const cairn_label *label, census *forms)
{
    cairn_map_writer map = cairn_map_open(out);
    cairn_write_uint(cairn_map_key(&map, "form"), enrol(forms, label->form));
    cairn_map_put_name(&map, "name", label->name);
    cairn_map_put_name(&map, "color", label->color);
    if (label->data.size > 0) {
        cairn_map_put_packed(&map, "data", label->data);
    }
    if (label->transient) {
        cairn_write_bool(cairn_map_key(&map, "transient"), true);
    }
    cairn_map_close(&map);
}

/* `bodies` is a flat list, of an id, a label and a number for each. */
static void write_bodies(cairn_map_writer *map, const cairn_stage *stage)
{
    census labels = {0};
    census forms = {0};
    cairn_write_array(cairn_map_key(map, "bodies"), 3 * stage->bodies_by_id.count);
    for (uint32_t slot = 0; slot < stage->bodies.count; slot++) {
        const cairn_stage_body *body = &stage->bodies.items[slot];
        if (body->id != CAIRN_NO_ID) {
            cairn_write_uint(map->out, body->id);
            cairn_write_uint(map->out, enrol(&labels, body->label));
            cairn_write_uint(map->out, body->number);
        }
    }
    cairn_write_array(cairn_map_key(map, "labels"), labels.members.count);
    for (uint32_t i = 0; i < labels.members.count; i++) {
        write_label(map->out, labels.members.items[i], &forms);
    }
    cairn_write_array(cairn_map_key(map, "forms"), forms.members.count);
    for (uint32_t i = 0; i < forms.members.count; i++) {
        const cairn_form *form = forms.members.items[i];
        cairn_buffer_append(map->out, form->source.data, form->source.size);
    }
    free_census(&labels);
    free_census(&forms);
}

static void write_joints(cairn_buffer *out, const cairn_stage *stage)
{
    cairn_write_array(out, stage->joint_count);
    for (uint32_t i = 0; i < stage->joints.count; i++) {
        const cairn_stage_joint *joint = &stage->joints.items[i];
        if (!joint->gone) {
            cairn_map_writer map = cairn_map_open(out);
            cairn_write_uint(cairn_map_key(&map, "id"), joint->id);
            cairn_map_put_name(&map, "name", cairn_text_of(joint->name));
            cairn_map_close(&map);
        }
    }
}

static void write_pushes(cairn_buffer *out, const cairn_stage *stage)
{
    cairn_write_array(out, stage->pushes.count);
    for (uint32_t i = 0; i < stage->pushes.count; i++) {
        const cairn_push *push = &stage->pushes.items[i];
        cairn_map_writer map = cairn_map_open(out);
        cairn_write_bool(cairn_map_key(&map, "scripted"), push->client == CAIRN_SCRIPT_CLIENT);
        cairn_write_uint(cairn_map_key(&map, "body"), push->body);
        cairn_write_vec3(cairn_map_key(&map, "force"), push->force);
        cairn_write_vec3(cairn_map_key(&map, "torque"), push->torque);
        cairn_write_real(cairn_map_key(&map, "seconds"), push->seconds);
        cairn_map_close(&map);
    }
}

static void write_grabs(cairn_buffer *out, const cairn_stage *stage)
{
    cairn_write_array(out, stage->grabs.count);
    for (uint32_t i = 0; i < stage->grabs.count; i++) {
        const cairn_grab *grab = &stage->grabs.items[i];
        cairn_map_writer map = cairn_map_open(out);
        cairn_write_bool(cairn_map_key(&map, "scripted"), grab->client == CAIRN_SCRIPT_CLIENT);
        cairn_write_uint(cairn_map_key(&map, "slot"), grab->joint.slot);
        cairn_map_close(&map);
    }
}

/* A flat list, of an entry and its runs for each cue. */
static void write_schedule(cairn_buffer *out, const cairn_schedule *schedule)
{
    cairn_write_array(out, 2 * schedule->count);
    for (uint32_t i = 0; i < schedule->count; i++) {
        cairn_write_uint(out, schedule->items[i].entry);
        cairn_write_uint(out, schedule->items[i].runs);
    }
}

/* `files` is a flat list, of a name and a content for each. */
static void write_scene(cairn_map_writer *map, const cairn_scene *scene)
{
    cairn_write_binary(cairn_map_key(map, "scene"), cairn_buffer_bytes(&scene->source));
    cairn_write_array(cairn_map_key(map, "files"), 2 * scene->assets.files.count);
    for (uint32_t i = 0; i < scene->assets.files.count; i++) {
        cairn_write_binary(map->out, cairn_buffer_bytes(&scene->assets.files.items[i].name));
        cairn_write_binary(map->out, cairn_buffer_bytes(&scene->assets.files.items[i].content));
    }
}

cairn_checkpoint *cairn_checkpoint_capture(const cairn_world *world, cairn_checkpoint_kind kind)
{
    const cairn_stage *stage = world->stage;
    cairn_checkpoint *checkpoint = cairn_allocate(1, sizeof *checkpoint);
    checkpoint->kind = kind;
    cairn_map_writer map = cairn_map_open(&checkpoint->payload);
    cairn_write_uint(cairn_map_key(&map, "epoch"), world->epoch);
    cairn_write_real(cairn_map_key(&map, "tick_rate"), world->config.tick_rate);
    cairn_write_uint(cairn_map_key(&map, "tick"), stage->tick);
    cairn_write_bool(cairn_map_key(&map, "paused"), world->paused);
    cairn_write_uint(cairn_map_key(&map, "granted_steps"), world->granted_steps);
    cairn_write_uint(cairn_map_key(&map, "last_body"), stage->last_body);
    cairn_write_uint(cairn_map_key(&map, "last_joint"), stage->last_joint);
    cairn_write_uint(cairn_map_key(&map, "joints_revision"), stage->joints_revision);
    write_scene(&map, &world->scene);
    write_schedule(cairn_map_key(&map, "schedule"), &world->schedule);
    write_bodies(&map, stage);
    write_joints(cairn_map_key(&map, "joints"), stage);
    write_pushes(cairn_map_key(&map, "pushes"), stage);
    write_grabs(cairn_map_key(&map, "grabs"), stage);
    cairn_map_close(&map);
    cairn_physics_save(stage->physics, &checkpoint->payload);
    if (checkpoint->payload.failed) {
        cairn_out_of_memory();
    }
    return checkpoint;
}

void cairn_checkpoint_free(cairn_checkpoint *checkpoint)
{
    if (checkpoint) {
        cairn_buffer_free(&checkpoint->payload);
        free(checkpoint);
    }
}
