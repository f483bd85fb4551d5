#include "client/lib/playout/playout.h"

bool cairn_playout_add(cairn_playout *playout, const cairn_changes *changes,
                       cairn_stream_rates rates, cairn_arrival arrival, cairn_error *error)
{
    cairn_beat beat;
    if (!cairn_timeline_add(&playout->timeline, changes, rates, &beat, error)) {
        return false;
    }
    if (beat.restart || rates.states != playout->state_rate) {
        playout->state_rate = rates.states;
        cairn_arrivals_expect(&playout->playhead.arrivals, 1 / rates.states);
    }
    cairn_playhead_note(&playout->playhead, &beat, arrival);
    return true;
}

const cairn_client_frame *cairn_playout_show(cairn_playout *playout, double at)
{
    cairn_picture *picture = &playout->picture;
    playout->out_of_memory |= !cairn_picture_take_until(picture, &playout->timeline, at);
    cairn_picture_blend(picture, playout->timeline.first, at, playout->mode);
    playout->shown = at;
    return cairn_picture_finish(picture, at);
}

const cairn_client_frame *cairn_playout_sample(cairn_playout *playout, double wall)
{
    cairn_client_frame *frame = &playout->picture.frame;
    const bool was_ready = frame->ready;
    cairn_picture_begin(&playout->picture, wall);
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
    cairn_picture *picture = &playout->picture;
    cairn_picture_begin(picture, wall);
    playout->out_of_memory |= !cairn_picture_take(picture, &playout->timeline);
    playout->shown = picture->at;
    picture->frame.time = picture->time;
    cairn_playhead_skip_to(&playout->playhead, picture->at);
    const cairn_client_frame *frame = cairn_picture_finish(picture, picture->at);
    return playout->out_of_memory ? NULL : frame;
}

void cairn_playout_free(cairn_playout *playout)
{
    cairn_timeline_free(&playout->timeline);
    cairn_picture_free(&playout->picture);
}
