#include "client/lib/prediction/smoother.h"

/* Seconds: the time constant of the error's decay. */
#define DECAY_SECONDS 0.1f

/* The error shrinks at this share of the character's speed at most. So a walker is never seen to
 * sprint or to go backwards. The speed counts as this many m/s at least. */
#define FASTEST_SHARE 0.5f
#define LEAST_SPEED 2.0f

/* Seconds. An error that would take longer to remove is cut. */
#define LONGEST_SECONDS 1.5f

/* Metres. A smaller error is dropped, so that a body at rest stops changing. */
#define NEGLIGIBLE 1e-5f

void cairn_smoother_note(cairn_smoother *smoother, const cairn_correction *correction)
{
    smoother->must_cut |= correction->is_cut;
    smoother->error = vec3_add(smoother->error, correction->shift);
}

static void follow_platform(cairn_smoother *smoother, const cairn_prediction *prediction,
                            const cairn_pose *platform)
{
    const cairn_id id = platform ? prediction->platform : CAIRN_NO_ID;
    if (!prediction->is_airborne) {
        const cairn_vec3 ride = platform ? position_sub(cairn_prediction_on(prediction, *platform),
                                                        prediction->pose.position)
                                         : (cairn_vec3){0};
        if (id != smoother->platform || id == CAIRN_NO_ID) {
            smoother->error = vec3_add(smoother->error, vec3_sub(smoother->ride, ride));
        }
        smoother->ride = ride;
    }
    smoother->platform = id;
}

cairn_drawn_pose cairn_smoother_draw(cairn_smoother *smoother, const cairn_prediction *prediction,
                                     const cairn_pose *platform, double wall)
{
    const float elapsed = (float)fmax(wall - smoother->wall, 0);
    const float fastest = FASTEST_SHARE * cairn_max(prediction->speed, LEAST_SPEED);
    if (smoother->must_cut) {
        smoother->ride = (cairn_vec3){0};
    }
    follow_platform(smoother, prediction, platform);
    const cairn_vec3 decay = vec3_scale(smoother->error, elapsed / (elapsed + DECAY_SECONDS));
    smoother->error = vec3_sub(smoother->error, vec3_limit(decay, fastest * elapsed));

    const float size = vec3_length(smoother->error);
    const bool is_cut = smoother->must_cut || size > fastest * LONGEST_SECONDS;
    if (is_cut || size < NEGLIGIBLE) {
        smoother->error = (cairn_vec3){0};
    }
    smoother->must_cut = false;
    smoother->wall = wall;
    const cairn_vec3 offset = vec3_add(smoother->ride, smoother->error);
    return (cairn_drawn_pose){
        {position_add(prediction->pose.position, offset), prediction->pose.rotation}, is_cut};
}
