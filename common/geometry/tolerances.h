/* Every tolerance of common/geometry, with its unit and its reason. Changing one changes the
 * engine's state hashes. Caps on iterations stand beside their loops. */
#pragma once

/* ---- Building shapes ---- */

/* m. Vertices in one cell of this grid are welded, so that no ray slips between them. */
static const double WELD_CELL = 0x1p-14;
/* Height over length. A thinner triangle has no usable normal, and is dropped. */
static const double SLIVER_ASPECT = 1e-6;
/* m. Corners this near a face's plane join it, so points typed to four decimals give flat faces. */
static const double HULL_COPLANAR_DISTANCE = 2e-4;
/* m. A thinner hull scales that distance down, so that its opposite faces stay distinct. */
static const double HULL_THIN_WIDTH = 0.2;
/* Of the largest coordinate: the rounding of a float, below which no face is flat. */
static const double HULL_RELATIVE_ERROR = 2e-7;
/* Of the least shape size, so that a hull of just that width survives rounding. */
static const double HULL_WIDTH_ALLOWANCE = 0.999;
/* Slope. Tilts the search from a chord, to pick the end of a parallel side, never its middle. */
static const double HULL_CHORD_SLANT = 1e-3;
/* Squared length. A shorter quaternion, or one beyond the inverse, cannot be normalised. */
static const float QUATERNION_MIN_SQUARE = 1e-12f;

/* ---- BVH traversal ---- */

/* Of a coordinate. The query box grows by this, so that float rounding culls nothing. */
static const float BVH_RELATIVE_ERROR = 5e-7f;
/* m. The same near the origin, where a relative error vanishes. */
static const float BVH_PADDING = 1e-6f;
/* Of a node's cell. The same for the rounding across its grid. */
static const float BVH_CELL_ERROR = 0.01f;
/* m. Stands in for a zero component, to keep the slab test's division finite. */
static const float BVH_MIN_TRANSLATION = 1e-20f;
/* m. The most clearance that a search of a height field proves. More would start it higher up. */
static const float HEIGHTFIELD_CLEARANCE = 2;

/* ---- GJK and EPA ---- */

/* Of a hull's reach: the most by which floats can misjudge which of two points is farther. */
static const float HULL_SCAN_ERROR = 1e-6f;
/* m. GJK ends when its bounds are this close. A curve's normal is then within √(this / radius). */
static const double GJK_TOLERANCE = 1e-9;
/* Lower bound over upper. Ends GJK early for shapes that are too far apart for a contact. */
static const double GJK_ROUGH_RATIO = 0.95;
/* m. Nearer cores give no reliable direction, and count as overlapping. */
static const double GJK_OVERLAP_DISTANCE = 1e-8;
/* m. Overlapping cores are moved this far apart, so that GJK can find their witness points. */
static const double GJK_REFINE_CLEARANCE = 1e-5;
/* m. An overlap no deeper than this along the last normal has its minimum near it, so skips EPA. */
static const double GJK_WARM_START_DEPTH = 4e-3;
/* Cosine. If the normal then moves further, it is another contact, and EPA runs after all. */
static const double GJK_WARM_START_COSINE = 0.99;
/* Squared sine. A flatter triangle or tetrahedron has no reliable barycentric weights. */
static const double SIMPLEX_DEGENERATE_SINE2 = 1e-24;
/* Sine. A direction this near a cylinder's axis has no radial part to normalise. */
static const double CYLINDER_AXIAL_SINE = 1e-14;
/* m. EPA ends when its bounds are this close, plus a relative tolerance. */
static const double EPA_TOLERANCE = 1e-7;
/* Of the depth, while the polytope is small: enough for any pair of polyhedra. */
static const double EPA_FINE_TOLERANCE = 1e-4;
/* Of the depth, later: coaxial round shapes have a ring of minima, and would never converge. */
static const double EPA_COARSE_TOLERANCE = 0.04;
/* m. A point this near a line or a plane lies in it, and would make a degenerate face. */
static const double EPA_PLANE_THICKNESS = 1e-10;

/* ---- Casts and overlaps ---- */

/* m. Shapes this near overlap, so that those which just touch always do. */
static const double OVERLAP_DISTANCE = 1e-7;
/* m. The least by which a core cast stops short, so that the next step starts outside. */
static const float CORE_CLEARANCE = 5e-4f;
/* m. Shapes this near are in contact, neither apart nor overlapping, so a resting one can slide. */
static const double CAST_CONTACT_DISTANCE = 1e-6;
/* Sine. A cast at a smaller angle runs along a surface, since directions come as floats. */
static const double CAST_GRAZING_SINE = 1e-6;
/* m, and of its radius. A shape this near a surface or this deep in it rests there. That is four
 * times what the engine lets a body sink. */
static const float RESTING_DISTANCE = 2e-3f;
static const float RESTING_FRACTION = 0.02f;
/* Of that distance. A floor may rise by this, from the rounding of its vertices, and still be flat.
 */
static const float RESTING_ALLOWANCE = 0.25f;
/* Sine. A cast at a smaller angle follows the plane that it rests on: four digits of a slope. */
static const float RESTING_SINE = 2e-4f;
/* Sine. A ray at a smaller angle to a hull's face runs along it, as far as floats can tell. */
static const float RAY_PARALLEL_SINE = 1e-6f;
/* Barycentric. A ray may miss a triangle by this, so that none slips between two. */
static const double RAY_TRIANGLE_TOLERANCE = 1e-9;

/* ---- Clipping ---- */

/* m. A rim this level keeps its 12-gon fixed, since its lowest point would wander with rounding. */
static const double CYLINDER_LEVEL_RIM = 2e-5;
/* Cosine. A triangle that faces the normal less is clipped as an edge, since its face is too
 * steep. */
static const double TRIANGLE_EDGE_ON_COSINE = 0.3;
/* Cosine. Segments this aligned touch along an interval, and need two points to rest. */
static const double CLIP_PARALLEL_COSINE = 0.995;
/* Cosine. A face this aligned with the normal is in face contact. Also biases ties towards a. */
static const double CLIP_FACING_COSINE = 0.9999;
/* Cosine. Separations are divided by it, so a steeper reference face gives no points. */
static const double CLIP_STEEP_COSINE = 0.05;
/* m. A point may miss a polygon by this, so that none falls between two that adjoin. */
static const double CLIP_BORDER = 1e-7;
/* m. Parallel segments farther apart sideways pass each other. */
static const double CLIP_LATERAL_DISTANCE = 1e-3;
/* Of their radii, added to that: as far as the sagitta's approximation holds. */
static const double CLIP_LATERAL_RATIO = 0.2;
/* Cosine. Normals this near are one, to within the rounding of a face's floats. */
static const double SAME_NORMAL_COSINE = 1 - 1e-14;
/* Cosine. A face's normal this near GJK's replaces it, so that a resting normal holds still. */
static const double FACE_SNAP_COSINE = 0.9998;
/* m. The most depth that this may add, and the error allowed in a clipped point's depth. */
static const double FACE_SNAP_DEPTH = 1e-4;

/* ---- Spheres, capsules and boxes ---- */

/* m. Floats resolve a shape of this radius to micrometres. Larger ones go to GJK in doubles. */
static const float SINGLE_PRECISION_RADIUS = 16;
/* Ratio of radii. A box this much larger than b is cropped around b, to keep floats precise. */
static const float BOX_CROP_RATIO = 8;
/* m, or no unit. Stands in for a zero component or squared sine, to keep a division finite. */
static const float MIN_DIVISOR = 1e-12f;
/* Of the radii. Nearer cores give no reliable normal in floats, and go to GJK. */
static const float CONCENTRIC_RATIO = 1e-3f;
/* Cosine. Capsules this aligned may touch along a line, and need two points to rest. */
static const float CAPSULE_PARALLEL_COSINE = 0.98f;
/* Cosine. A further point whose own normal differs more does not belong in the manifold. */
static const float CAPSULE_NORMAL_COSINE = 0.98f;
/* Of the radius. An end this near the closest point would repeat it. */
static const float CAPSULE_POINT_SPACING = 0.02f;
/* Of the radius. A closest point no deeper than the ends by this adds nothing to them. */
static const float CAPSULE_DEPTH_RATIO = 2e-4f;
/* Of the radius. A core nearer to a box gives no reliable normal in floats, and goes to GJK. */
static const float BOX_INSIDE_RATIO = 1e-2f;
/* Sine. A box's axis with less of the normal lies along the contact, and bounds it. */
static const float BOX_TANGENT_SINE = 0.15f;
/* Of b's inner radius. b's face must beat a's by this, and edges by twice it, so ties never
 * flip. */
static const float SAT_BIAS = 2e-4f;
/* Squared sine. The cross product of edges this aligned is noise, and no separating axis. */
static const float SAT_PARALLEL_SINE2 = 1e-5f;
/* Cosine. An edge axis this near a face's normal gets the face's points, so that boxes do not
 * rock. */
static const float SAT_FACE_COSINE = 0.99f;

/* ---- Manifold reduction ---- */

/* Slope. Breaks ties for a level patch's deepest point, so that rounding does not. */
static const float REDUCE_TILT_U = 2.3e-4f;
/* Slope. Differs from the other, so that no side of a box is level. */
static const float REDUCE_TILT_V = 1.1e-4f;
/* m. Nearer points would be one constraint twice. */
static const float REDUCE_POINT_SPACING = 2e-4f;
/* Of the patch's length. A point that stands out less adds no support. */
static const float REDUCE_MIN_WIDTH = 2e-3f;
/* Cosine, of a quarter of a degree. Manifolds this aligned are of one flat surface, and merge. */
static const float MERGE_COSINE = 0.99999f;
/* Metres. The faces of two parts are one if they are level, and meet, within this. */
static const float MERGE_FACE_GAP = 0.001f;

/* ---- Seams ---- */

/* m. Pieces that are this near each other, or level to within this, make one surface. */
static const float SEAM_WIDTH = 1e-3f;
/* m. How far along a normal to look for a piece that rises. Less than any piece that matters. */
static const double SEAM_PROBE_LENGTH = 2e-3;
/* Sine. A piece that rises less is level, to within its vertices' rounding. */
static const double COPLANAR_SINE = 1e-4;
/* m. A piece that is no higher than this over a contact point is level with it. */
static const float LEVEL_HEIGHT = 1e-5f;
/* Of a triangle's distance from a mover: the error of its corners' heights in floats. */
static const float CORNER_ROUNDING = 1e-6f;
/* m. A piece that is deeper than this under a contact's plane cannot bear a body at rest. */
static const float FLOOR_DEPTH = 5e-3f;
/* m. A sliding body is lifted this high: over a seam, and the distance of an impact beyond that. */
static const float SLIDE_SKIN = 2e-3f;
/* m. A deeper shape may have no true normal on any piece, so it keeps a corrected one. */
static const float DEEP_PENETRATION = 0.01f;

/* ---- Time of impact ---- */

/* m. Pieces this near have met. Conservative advancement never quite reaches zero. */
static const float TOI_DISTANCE = 5e-4f;
/* Of the arc or the curvature of a rotation, added to that, since they slow convergence. */
static const float TOI_ARC_RATIO = 0.25f;
/* Radians in a step. A slower turn first gets some advances with no such allowance. */
static const float TOI_FAST_TURN = 0.75f;
/* m. The cap on that sum, so that a fast spin makes no contact at a visible distance. */
static const float TOI_MAX_DISTANCE = 0.01f;
/* The most by which a body is taken to outrun its expected motion. */
static const float CONFIRM_RATIO = 1.7f;
/* The longer path, for one that falls short, goes well past the plane. */
static const float CONFIRM_STRETCH = 2.25f;
/* Cosine. A near contact stands for the impact that follows if their normals are this alike. */
static const float CONFIRMED_COSINE = 0.99f;
