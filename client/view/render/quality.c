#include "client/view/render/quality.h"

cairn_governor cairn_governor_make(cairn_quality requested, bool software_renderer)
{
    if (requested != CAIRN_QUALITY_AUTO) {
        return (cairn_governor){.moving = requested, .still = requested};
    }
    return (cairn_governor){.moving = software_renderer ? CAIRN_QUALITY_MEDIUM : CAIRN_QUALITY_HIGH,
                            .still = CAIRN_QUALITY_HIGH,
                            .automatic = true};
}

bool cairn_governor_wants_drawing(cairn_governor *governor, bool changed, double now,
                                  cairn_quality *quality)
{
    if (changed) {
        governor->changed_at = now;
        governor->drawn = governor->moving;
    } else if (governor->drawn != governor->still &&
               now - governor->changed_at >= CAIRN_REFINE_SECONDS) {
        governor->drawn = governor->still;
    } else {
        return false;
    }
    *quality = governor->drawn;
    return true;
}

void cairn_governor_note_frame(cairn_governor *governor, double seconds)
{
    governor->slow_frames = seconds > CAIRN_SLOW_FRAME_SECONDS ? governor->slow_frames + 1 : 0;
    if (governor->automatic && governor->slow_frames >= CAIRN_SLOW_FRAME_LIMIT &&
        governor->moving > CAIRN_QUALITY_LOW) {
        governor->moving--;
        governor->slow_frames = 0;
    }
}
