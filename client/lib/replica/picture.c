#include "client/lib/replica/picture.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/definition.h"

#include <float.h>

static cairn_client_body *touch(cairn_picture *picture, uint32_t index)
{
    cairn_client_body *body = &picture->bodies.items[index];
    if (!body->changed && !picture->shuffled) {
        picture->changed.items[picture->changed.count++] = index;
    }
    body->changed = true;
    return body;
}

/* Adds a body to the counts, or takes it out. */
static void count_body(cairn_client_frame *frame, const cairn_client_body *body, bool in)
{
    if (body->definition->type == CAIRN_CLIENT_DYNAMIC) {
        size_t *count = body->asleep ? &frame->asleep_count : &frame->awake_count;
        *count = in ? *count + 1 : *count - 1;
    }
}

static void place(cairn_picture *picture, cairn_client_body *body, cairn_pose pose, bool asleep)
{
    body->position = cairn_vector_of_position(pose.position);
    body->rotation = cairn_rotation_of_quat(pose.rotation);
    if (body->asleep != asleep) {
        count_body(&picture->frame, body, false);
        body->asleep = asleep;
        count_body(&picture->frame, body, true);
    }
}

static void undefine(cairn_picture *picture, const cairn_client_body *body)
{
    count_body(&picture->frame, body, false);
    cairn_definition_release(body->definition);
    picture->frame.roster++;
}

static void define(cairn_picture *picture, cairn_client_body *body, const cairn_edit *edit)
{
    body->definition = cairn_definition_retain(edit->definition);
    count_body(&picture->frame, body, true);
    picture->frame.roster++;
}

static void add_body(cairn_picture *picture, const cairn_edit *edit)
{
    const uint32_t index = picture->bodies.count++;
    picture->bodies.items[index] = (cairn_client_body){.id = edit->id};
    cairn_client_body *body = touch(picture, index);
    define(picture, body, edit);
    place(picture, body, edit->pose, edit->asleep);
}

static void make_edit(cairn_picture *picture, const cairn_edit *edit)
{
    if (edit->kind == CAIRN_EDIT_ADD) {
        add_body(picture, edit);
        return;
    }
    cairn_client_body *body = touch(picture, edit->index);
    if (edit->kind == CAIRN_EDIT_PLACE) {
        place(picture, body, edit->pose, edit->asleep);
        body->teleported |= edit->teleported;
        return;
    }
    undefine(picture, body);
    if (edit->kind == CAIRN_EDIT_REDEFINE) {
        define(picture, body, edit);
    } else {
        cairn_array_swap_remove(&picture->bodies, edit->index);
        picture->shuffled = true;
    }
}

static void remove_all(cairn_picture *picture)
{
    for (uint32_t i = 0; i < picture->bodies.count; i++) {
        undefine(picture, &picture->bodies.items[i]);
    }
    picture->bodies.count = 0;
    picture->changed.count = 0;
}

static bool make_room(cairn_picture *picture, const cairn_update *update)
{
    size_t most = update->clear ? 0 : picture->bodies.count;
    for (uint32_t i = 0; i < update->edits.count; i++) {
        most += update->edits.items[i].kind == CAIRN_EDIT_ADD;
    }
    return cairn_array_try_reserve(&picture->bodies, most) &&
           cairn_array_try_reserve(&picture->changed, most);
}

static void note_update(cairn_picture *picture, const cairn_update *update)
{
    cairn_client_frame *frame = &picture->frame;
    picture->at = update->beat.at;
    picture->time = (double)update->tick / update->tick_rate;
    picture->tick_rate = update->tick_rate;
    if (update->new_epoch) {
        frame->time = picture->time;
    }
    frame->epoch = update->epoch;
    frame->paused = update->beat.paused;
    frame->cut |= update->beat.restart;
    frame->ready = true;
}

void cairn_picture_begin(cairn_picture *picture, double wall)
{
    const uint32_t count = picture->shuffled ? picture->bodies.count : picture->changed.count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = picture->shuffled ? i : picture->changed.items[i];
        picture->bodies.items[index].changed = false;
        picture->bodies.items[index].teleported = false;
    }
    picture->changed.count = 0;
    picture->shuffled = false;
    picture->frame.wall = wall;
    picture->frame.held = picture->frame.cut = false;
}

bool cairn_picture_take(cairn_picture *picture, cairn_timeline *timeline)
{
    const cairn_update *update = timeline->first;
    if (!make_room(picture, update)) {
        return false;
    }
    if (update->clear) {
        remove_all(picture);
    }
    for (uint32_t i = 0; i < update->glides.count; i++) {
        const cairn_glide *glide = &update->glides.items[i];
        const cairn_pose end = {glide->curve.to, glide->curve.to_rotation};
        place(picture, touch(picture, glide->index), end, glide->asleep);
    }
    for (uint32_t i = 0; i < update->edits.count; i++) {
        make_edit(picture, &update->edits.items[i]);
    }
    note_update(picture, update);
    cairn_timeline_pop(timeline);
    return true;
}

bool cairn_picture_take_until(cairn_picture *picture, cairn_timeline *timeline, double at)
{
    while (timeline->first && timeline->first->beat.at <= at + CAIRN_TIME_TOLERANCE) {
        if (!cairn_picture_take(picture, timeline)) {
            return false;
        }
    }
    return true;
}

void cairn_picture_blend(cairn_picture *picture, cairn_update *next, double at,
                         cairn_client_interpolation mode)
{
    if (!next || at <= next->beat.since || at >= next->beat.at || mode == CAIRN_CLIENT_NEWEST) {
        return;
    }
    next->begun = true;
    const float progress = (float)((at - next->beat.since) / (next->beat.at - next->beat.since));
    const bool cubic = mode != CAIRN_CLIENT_LINEAR;
    for (uint32_t i = 0; i < next->glides.count; i++) {
        const cairn_glide *glide = &next->glides.items[i];
        float fraction = progress;
        if (glide->start > 0 && cubic) {
            fraction = (progress - glide->start) / (1 - glide->start);
        }
        if (fraction > 0) {
            const cairn_pose pose = {cairn_curve_position(&glide->curve, fraction, cubic ? 1 : 0),
                                     cairn_curve_rotation(&glide->curve, fraction)};
            place(picture, touch(picture, glide->index), pose, false);
        }
    }
}

const cairn_client_frame *cairn_picture_finish(cairn_picture *picture, double at)
{
    cairn_client_frame *frame = &picture->frame;
    frame->bodies = picture->bodies.items;
    frame->body_count = picture->bodies.count;
    if (frame->ready) {
        frame->time = fmax(frame->time, picture->time + fmax(at - picture->at, 0));
        /* The second factor makes up for rounding in a world that is years old. */
        const double reached = (frame->time + CAIRN_TIME_TOLERANCE) * (1 + 2 * DBL_EPSILON);
        frame->tick = (uint64_t)fmin(reached * picture->tick_rate, 0x1p63);
    }
    return frame;
}

void cairn_picture_free(cairn_picture *picture)
{
    remove_all(picture);
    cairn_array_free(&picture->bodies);
    cairn_array_free(&picture->changed);
}

void cairn_picture_mark_all(cairn_picture *picture)
{
    for (uint32_t i = 0; i < picture->bodies.count; i++) {
        touch(picture, i);
    }
    picture->frame.cut = true;
}
