#include "common/geometry/contact/planes.h"

void cairn_planes_add(cairn_planes *planes, cairn_plane plane)
{
    uint32_t place = 0;
    while (place < planes->count &&
           vec3_dot(planes->items[place].normal, plane.normal) < MERGE_COSINE) {
        place++;
    }
    if (place < planes->count ? plane.gap < planes->items[place].gap : place < CAIRN_MAX_PLANES) {
        planes->items[place] = plane;
        planes->count += place == planes->count;
    }
}

const cairn_plane *cairn_planes_floor_of(const cairn_planes *planes,
                                         const cairn_candidate *candidate, float *rise)
{
    const cairn_plane *floor = NULL;
    *rise = INFINITY;
    for (const cairn_plane *each = planes->items; each < planes->items + planes->count; each++) {
        const float above = cairn_candidate_height(candidate, each->normal) - each->height;
        floor = above < *rise ? each : floor;
        *rise = cairn_min(above, *rise);
    }
    return floor;
}

/* One Gauss-Seidel pass of move += n max(0, skin - (gap + move·n)). An overlap counts only up to
 * the inner radius. */
cairn_vec3 cairn_planes_deflect(const cairn_planes *planes, const cairn_mover *straight,
                                cairn_vec3 move)
{
    const float depth = straight->swept.piece.shape->measures.inner_radius;
    for (const cairn_plane *each = planes->items; each < planes->items + planes->count; each++) {
        const float left = cairn_max(each->gap, -depth) + vec3_dot(move, each->normal);
        move = vec3_add_scaled(move, each->normal, cairn_max(SLIDE_SKIN - left, 0));
    }
    return move;
}

void cairn_slide_start(cairn_slide *slide, const cairn_planes *planes, const cairn_mover *straight)
{
    const cairn_vec3 translation = straight->sweep.translation;
    slide->start = 1;
    for (uint32_t i = 0; i < planes->count; i++) {
        slide->start = cairn_min(slide->start, planes->items[i].time_of_impact);
    }
    slide->lift = cairn_planes_deflect(planes, straight, vec3_scale(translation, slide->start));
    slide->end = cairn_planes_deflect(planes, straight,
                                      vec3_add_scaled(slide->lift, translation, 1 - slide->start));
}

void cairn_slide_place(cairn_slide *slide, const cairn_mover *straight)
{
    const cairn_collider *frame = straight->frame;
    cairn_piece piece = straight->swept.piece;
    const cairn_pose end = {position_add(piece.pose.position, slide->end), piece.pose.rotation};
    piece.pose.position = position_add(piece.pose.position, slide->lift);
    const cairn_vec3 translation =
        position_sub(cairn_placed_center(piece.shape, cairn_sweep_pose(frame, end, 1)),
                     cairn_placed_center(piece.shape, piece.pose));
    slide->body = (cairn_collider){piece.shape, piece.pose, translation, frame->rotation_vector};
    cairn_mover_init(&slide->mover, &(cairn_swept_piece){piece, &slide->body}, frame,
                     straight->query.margin, straight->query.hint);
}

bool cairn_slide_rewind(const cairn_slide *slide, cairn_manifold *manifold)
{
    manifold->time_of_impact = slide->start + (1 - slide->start) * manifold->time_of_impact;
    const float lift = vec3_dot(slide->lift, manifold->normal);
    const float least = manifold->time_of_impact > 0 ? 0 : -INFINITY;
    const bool in_front = cairn_manifold_separation(manifold) - lift >= least - DEEP_PENETRATION;
    for (uint32_t i = 0; i < manifold->point_count; i++) {
        manifold->points[i].separation = cairn_max(manifold->points[i].separation - lift, least);
    }
    return in_front;
}
