/* The manifold of any two convex shapes, placed relative to b's origin: GJK gives the normal, and
 * their supporting features are clipped along it. */
#pragma once

#include "common/geometry/contact/dispatch.h"
#include "common/geometry/convex/gjk.h"

/* Gives at least one point. */
void cairn_convex_manifold(const cairn_convex *a, const cairn_convex *b,
                           const cairn_gjk_result *closest, const cairn_contact_query *query,
                           cairn_manifold *manifold);

/* The same along any unit normal. There may be no point. */
void cairn_convex_manifold_along(const cairn_convex *a, const cairn_convex *b, cairn_dvec3 normal,
                                 const cairn_contact_query *query, cairn_manifold *manifold);
