#include "client/lib/replica/display.h"

#include "client/lib/messages/values.h"
#include "client/lib/replica/definition.h"

#include <float.h>

static cairn_client_body *touch(cairn_display *display, uint32_t index)
{
    cairn_client_body *body = &display->bodies.items[index];
    if (!body->changed && !display->shuffled) {
        display->changed.items[display->changed.count++] = index;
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

static void place(cairn_display *display, cairn_client_body *body, cairn_pose pose, bool asleep)
{
    body->position = cairn_vector_of_position(pose.position);
    body->rotation = cairn_rotation_of_quat(pose.rotation);
    if (body->asleep != asleep) {
        count_body(&display->frame, body, false);
        body->asleep = asleep;
        count_body(&display->frame, body, true);
    }
}

static void undefine(cairn_display *display, const cairn_client_body *body)
{
    count_body(&display->frame, body, false);
    cairn_definition_release(body->definition);
    display->frame.roster++;
}

static void define(cairn_display *display, cairn_client_body *body, const cairn_edit *edit)
{
    body->definition = cairn_definition_retain(edit->definition);
    count_body(&display->frame, body, true);
    display->frame.roster++;
}

static void add_body(cairn_display *display, const cairn_edit *edit)
{
    const uint32_t index = display->bodies.count++;
    display->bodies.items[index] = (cairn_client_body){.id = edit->id};
    cairn_client_body *body = touch(display, index);
    define(display, body, edit);
    place(display, body, edit->pose, edit->asleep);
}

static void make_edit(cairn_display *display, const cairn_edit *edit)
{
    if (edit->kind == CAIRN_EDIT_ADD) {
        add_body(display, edit);
        return;
    }
    cairn_client_body *body = touch(display, edit->index);
    if (edit->kind == CAIRN_EDIT_PLACE) {
        place(display, body, edit->pose, edit->asleep);
        body->teleported |= edit->teleported;
        return;
    }
    undefine(display, body);
    if (edit->kind == CAIRN_EDIT_REDEFINE) {
        define(display, body, edit);
    } else {
        cairn_array_swap_remove(&display->bodies, edit->index);
        display->shuffled = true;
    }
}

static void remove_all(cairn_display *display)
{
    for (uint32_t i = 0; i < display->bodies.count; i++) {
        undefine(display, &display->bodies.items[i]);
    }
    display->bodies.count = 0;
    display->changed.count = 0;
}

static bool make_room(cairn_display *display, const cairn_update *update)
{
    size_t most = update->clear ? 0 : display->bodies.count;
    for (uint32_t i = 0; i < update->edits.count; i++) {
        most += update->edits.items[i].kind == CAIRN_EDIT_ADD;
    }
    return cairn_array_try_reserve(&display->bodies, most) &&
           cairn_array_try_reserve(&display->changed, most);
}

static void note_update(cairn_display *display, const cairn_update *update)
{
    cairn_client_frame *frame = &display->frame;
    display->at = update->timing.at;
    display->time = (double)update->tick / update->tick_rate;
    display->tick_rate = update->tick_rate;
    if (update->new_epoch) {
        frame->time = display->time;
    }
    frame->epoch = update->epoch;
    frame->paused = update->timing.paused;
    frame->cut |= update->timing.restart;
    frame->ready = true;
}

void cairn_display_begin(cairn_display *display, double wall)
{
    const uint32_t count = display->shuffled ? display->bodies.count : display->changed.count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = display->shuffled ? i : display->changed.items[i];
        display->bodies.items[index].changed = false;
        display->bodies.items[index].teleported = false;
    }
    display->changed.count = 0;
    display->shuffled = false;
    display->frame.wall = wall;
    display->frame.held = display->frame.cut = false;
}

bool cairn_display_take(cairn_display *display, cairn_timeline *timeline)
{
    const cairn_update *update = timeline->first;
    if (!make_room(display, update)) {
        return false;
    }
    if (update->clear) {
        remove_all(display);
    }
    for (uint32_t i = 0; i < update->segments.count; i++) {
        const cairn_segment *segment = &update->segments.items[i];
        const cairn_pose end = {segment->curve.to, segment->curve.to_rotation};
        place(display, touch(display, segment->index), end, segment->asleep);
    }
    for (uint32_t i = 0; i < update->edits.count; i++) {
        make_edit(display, &update->edits.items[i]);
    }
    note_update(display, update);
    cairn_timeline_pop(timeline);
    return true;
}

bool cairn_display_take_until(cairn_display *display, cairn_timeline *timeline, double at)
{
    while (timeline->first && timeline->first->timing.at <= at + CAIRN_TIME_TOLERANCE) {
        if (!cairn_display_take(display, timeline)) {
            return false;
        }
    }
    return true;
}

void cairn_display_blend(cairn_display *display, cairn_update *next, double at,
                         cairn_client_interpolation mode)
{
    if (!next || at <= next->timing.since || at >= next->timing.at || mode == CAIRN_CLIENT_NEWEST) {
        return;
    }
    next->begun = true;
    const float progress =
        (float)((at - next->timing.since) / (next->timing.at - next->timing.since));
    const bool cubic = mode != CAIRN_CLIENT_LINEAR;
    for (uint32_t i = 0; i < next->segments.count; i++) {
        const cairn_segment *segment = &next->segments.items[i];
        float fraction = progress;
        if (segment->start > 0 && cubic) {
            fraction = (progress - segment->start) / (1 - segment->start);
        }
        if (fraction > 0) {
            const cairn_pose pose = cairn_curve_pose(&segment->curve, fraction, cubic ? 1 : 0);
            place(display, touch(display, segment->index), pose, false);
        }
    }
}

const cairn_client_frame *cairn_display_finish(cairn_display *display, double at)
{
    cairn_client_frame *frame = &display->frame;
    frame->bodies = display->bodies.items;
    frame->body_count = display->bodies.count;
    if (frame->ready) {
        frame->time = fmax(frame->time, display->time + fmax(at - display->at, 0));
        /* The second factor makes up for rounding in a world that is years old. */
        const double reached = (frame->time + CAIRN_TIME_TOLERANCE) * (1 + 2 * DBL_EPSILON);
        frame->tick = (uint64_t)fmin(reached * display->tick_rate, 0x1p63);
    }
    return frame;
}

void cairn_display_override(cairn_display *display, const cairn_client_body *body, cairn_pose pose,
                            bool teleported)
{
    const cairn_pose before = cairn_pose_of_body(body);
    if (body->changed || teleported || !cairn_pose_is_same(&before, &pose)) {
        cairn_client_body *placed = touch(display, (uint32_t)(body - display->bodies.items));
        place(display, placed, pose, placed->asleep);
        placed->teleported = teleported;
    }
}

void cairn_display_free(cairn_display *display)
{
    remove_all(display);
    cairn_array_free(&display->bodies);
    cairn_array_free(&display->changed);
}

void cairn_display_mark_all(cairn_display *display)
{
    for (uint32_t i = 0; i < display->bodies.count; i++) {
        touch(display, i);
    }
    display->frame.cut = true;
}
