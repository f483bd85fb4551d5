#include "client/lib/playout/playout.h"

bool cairn_playout_add(cairn_playout *playout, const cairn_changes *changes,
                       cairn_playout_rates rates, cairn_arrival arrival, cairn_error *error)
{
    cairn_state_timing timing;
    if (!cairn_timeline_add(&playout->timeline, changes, rates, &timing, error)) {
        return false;
    }
    if (timing.restart || rates.states != playout->state_rate) {
        playout->state_rate = rates.states;
        cairn_arrivals_expect(&playout->playhead.arrivals, 1 / rates.states);
    }
    cairn_playhead_note(&playout->playhead, &timing, arrival);
    return true;
}

const cairn_client_frame *cairn_playout_show(cairn_playout *playout, double at)
{
    cairn_display *display = &playout->display;
    playout->out_of_memory |= !cairn_display_take_until(display, &playout->timeline, at);
    cairn_display_blend(display, playout->timeline.first, at, playout->mode);
    playout->shown = at;
    return cairn_display_finish(display, at);
}

const cairn_client_frame *cairn_playout_sample(cairn_playout *playout, double wall)
{
    cairn_client_frame *frame = &playout->display.frame;
    const bool was_ready = frame->ready;
    cairn_display_begin(&playout->display, wall);
    if (playout->state_rate == 0) {
        return frame;
    }
    cairn_playhead_step step = cairn_playhead_advance(&playout->playhead, wall);
    if (playout->mode == CAIRN_CLIENT_NEWEST) {
        step = (cairn_playhead_step){.at = playout->playhead.arrivals.newest.at};
        cairn_playhead_skip_to(&playout->playhead, step.at);
    }
    frame->held = step.held;
    frame->cut = step.cut;
    cairn_playout_show(playout, step.at);
    playout->held_frames += frame->held;
    playout->cuts += frame->cut && was_ready;
    return frame;
}

const cairn_client_frame *cairn_playout_next_state(cairn_playout *playout, double wall)
{
    if (!playout->timeline.first) {
        return NULL;
    }
    cairn_display *display = &playout->display;
    cairn_display_begin(display, wall);
    playout->out_of_memory |= !cairn_display_take(display, &playout->timeline);
    playout->shown = display->at;
    display->frame.time = display->time;
    cairn_playhead_skip_to(&playout->playhead, display->at);
    const cairn_client_frame *frame = cairn_display_finish(display, display->at);
    return playout->out_of_memory ? NULL : frame;
}

/* The replica is a little ahead of the display, so its index is nearly always the right one. */
const cairn_client_body *cairn_playout_find(const cairn_playout *playout, cairn_id id)
{
    if (id == CAIRN_NO_ID) {
        return NULL;
    }
    const cairn_client_frame *frame = &playout->display.frame;
    const uint32_t hint = cairn_index_map_get(&playout->timeline.replica.indices, id);
    if (hint < frame->body_count && frame->bodies[hint].id == id) {
        return &frame->bodies[hint];
    }
    for (size_t i = 0; i < frame->body_count; i++) {
        if (frame->bodies[i].id == id) {
            return &frame->bodies[i];
        }
    }
    return NULL;
}

void cairn_playout_free(cairn_playout *playout)
{
    cairn_timeline_free(&playout->timeline);
    cairn_display_free(&playout->display);
}
