#include "client/view/scene/auto_frame.h"

#include "client/view/scene/framing.h"

#define CHECK_SECONDS 0.25f
#define EASE_RATE 1.5f    /* per second: slow, so that the updates blend into one move */
#define NEAR_ENOUGH 0.01f /* viewing distances: it stops there, since a still picture is cheap */
#define MAX_GROWTH 4.0f   /* times the size of the first subject */
#define LEAST_LIMIT 30.0f /* m, however small that was */

enum {
    MAX_OBJECTS = 5000 /* a check sorts them all, which must fit in a frame */
};

cairn_auto_frame cairn_auto_frame_make(cairn_view_bounds subject)
{
    return (cairn_auto_frame){
        .active = true,
        .seen = subject,
        .largest = cairn_max(MAX_GROWTH * cairn_view_bounds_size(subject), LEAST_LIMIT),
    };
}

static void check_bounds(cairn_auto_frame *auto_frame, const cairn_view_scene *scene)
{
    auto_frame->check_in = CHECK_SECONDS;
    auto_frame->checked_revision = scene->revision;
    cairn_view_bounds subject;
    if (scene->objects.count <= MAX_OBJECTS &&
        cairn_view_scene_bounds_of_interest(scene, &subject)) {
        const cairn_view_bounds all = cairn_view_bounds_merge(auto_frame->seen, subject);
        if (cairn_view_bounds_size(all) <= auto_frame->largest) {
            auto_frame->seen = all;
        }
    }
}

void cairn_auto_frame_advance(cairn_auto_frame *auto_frame, const cairn_view_scene *scene,
                              cairn_camera *camera, cairn_point window, float seconds)
{
    if (!auto_frame->active) {
        return;
    }
    auto_frame->check_in -= seconds;
    if (auto_frame->check_in <= 0 && auto_frame->checked_revision != scene->revision) {
        check_bounds(auto_frame, scene);
    }
    cairn_camera goal = *camera;
    cairn_camera_frame(&goal, auto_frame->seen, window);
    const cairn_vec3 shift = position_sub(goal.target, camera->target);
    const float zoom = goal.goal_distance - camera->goal_distance;
    if (vec3_length(shift) + fabsf(zoom) > NEAR_ENOUGH * camera->distance) {
        const float share = 1 - expf(-EASE_RATE * seconds);
        cairn_camera_glide_to(camera, position_add(camera->target, vec3_scale(shift, share)));
        camera->goal_distance += share * zoom;
    }
}
