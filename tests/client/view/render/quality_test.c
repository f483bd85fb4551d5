#include "client/view/render/quality.h"

#include <criterion/criterion.h>

static void note_frames(cairn_governor *governor, int count, double seconds)
{
    for (int i = 0; i < count; i++) {
        cairn_governor_note_frame(governor, seconds);
    }
}

Test(governor, steps_down_only_for_a_run_of_slow_frames)
{
    cairn_governor governor = cairn_governor_make(CAIRN_QUALITY_AUTO, false);
    note_frames(&governor, CAIRN_SLOW_FRAME_LIMIT - 1, 5);
    note_frames(&governor, 1, CAIRN_SLOW_FRAME_SECONDS);
    note_frames(&governor, CAIRN_SLOW_FRAME_LIMIT - 1, 5);
    cr_assert_eq(governor.moving, CAIRN_QUALITY_HIGH);
    note_frames(&governor, 1, 5);
    cr_assert_eq(governor.moving, CAIRN_QUALITY_MEDIUM);
    note_frames(&governor, 100, 5);
    cr_assert_eq(governor.moving, CAIRN_QUALITY_LOW);
}

Test(governor, keeps_a_quality_that_was_asked_for)
{
    cairn_governor governor = cairn_governor_make(CAIRN_QUALITY_HIGH, true);
    note_frames(&governor, 100, 5);
    cr_assert_eq(governor.moving, CAIRN_QUALITY_HIGH);
}

Test(governor, redraws_a_still_picture_once_at_its_best)
{
    cairn_governor governor = cairn_governor_make(CAIRN_QUALITY_AUTO, true);
    cairn_quality quality = CAIRN_QUALITY_AUTO;
    cr_assert(cairn_governor_wants_drawing(&governor, true, 0, &quality));
    cr_assert_eq(quality, CAIRN_QUALITY_MEDIUM);
    cr_assert_not(cairn_governor_wants_drawing(&governor, false, 0.1, &quality));
    cr_assert(cairn_governor_wants_drawing(&governor, false, CAIRN_REFINE_SECONDS, &quality));
    cr_assert_eq(quality, CAIRN_QUALITY_HIGH);
    cr_assert_not(cairn_governor_wants_drawing(&governor, false, 100, &quality));
}
