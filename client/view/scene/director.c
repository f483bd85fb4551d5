#include "client/view/scene/director.h"

#include "client/view/scene/framing.h"

#define REVIEW_SECONDS 0.25f
#define EASE_RATE 1.5f    /* per second: slow, so that the reviews blend into one move */
#define NEAR_ENOUGH 0.01f /* viewing distances: it stops there, since a still picture is cheap */
#define MAX_GROWTH 4.0f   /* times the size of the first subject */
#define LEAST_LIMIT 30.0f /* m, however small that was */

enum {
    MAX_ACTORS = 5000 /* a review sorts them all, which must fit in a frame */
};

cairn_director cairn_director_make(cairn_bounds subject)
{
    return (cairn_director){
        .active = true,
        .seen = subject,
        .largest = cairn_max(MAX_GROWTH * cairn_bounds_size(subject), LEAST_LIMIT),
    };
}

static void review(cairn_director *director, const cairn_stage *stage)
{
    director->review_in = REVIEW_SECONDS;
    director->reviewed = stage->revision;
    cairn_bounds subject;
    if (stage->actors.count <= MAX_ACTORS && cairn_stage_subject(stage, &subject)) {
        const cairn_bounds all = cairn_bounds_merge(director->seen, subject);
        if (cairn_bounds_size(all) <= director->largest) {
            director->seen = all;
        }
    }
}

void cairn_director_advance(cairn_director *director, const cairn_stage *stage,
                            cairn_camera *camera, cairn_point window, float seconds)
{
    if (!director->active) {
        return;
    }
    director->review_in -= seconds;
    if (director->review_in <= 0 && director->reviewed != stage->revision) {
        review(director, stage);
    }
    cairn_camera goal = *camera;
    cairn_camera_frame(&goal, director->seen, window);
    const cairn_vec3 shift = position_sub(goal.target, camera->target);
    const float retreat = goal.goal_distance - camera->goal_distance;
    if (vec3_length(shift) + fabsf(retreat) > NEAR_ENOUGH * camera->distance) {
        const float share = 1 - expf(-EASE_RATE * seconds);
        cairn_camera_glide_to(camera, position_add(camera->target, vec3_scale(shift, share)));
        camera->goal_distance += share * retreat;
    }
}
