/* Every tolerance of the engine, with its unit and its reason. The limits on input are in ranges.h,
 * and the tolerances of collision detection in common/geometry/tolerances.h. */
#pragma once

/* ---- Time ---- */

/* Hz. A stack's stiffness grows with the square of this, and the solver's cost in proportion. */
#define CAIRN_SUBSTEP_RATE 359.9f
enum {
    CAIRN_MIN_SUBSTEPS = 2
};

/* m/s² of specific load: the force on a constraint over the mass of its lighter body. An island
 * under more gets twice the sub-steps, and twice again for each fourfold, so it sags no further. */
#define CAIRN_LOAD_PER_DOUBLING 80.0f
enum {
    CAIRN_USUAL_DOUBLINGS = 3,
    CAIRN_MAX_DOUBLINGS = 5 /* only for a standing structure, by the load that it goes on bearing */
};

/* A structure that shares its load among more paths than this, side by side, is broad. Its load
 * counts for less in proportion, and an inelastic impact spreads and dies in it unaided. */
#define CAIRN_BROAD_PATHS 8.0f

/* A contact is steady if its normal is within this cosine of the vertical, or its bodies slip and
 * turn on each other by under this many m/s and rad/s. A structure stands if such contacts bear the
 * greater share of its load. With the lesser it is a flowing heap, which cannot lean or buckle. */
#define CAIRN_LEVEL_COSINE 0.97f
#define CAIRN_STEADY_SPEED 0.03f
#define CAIRN_STANDING_SHARE 0.9f
#define CAIRN_FLOWING_SHARE 0.6f

/* Between masses that differ by more, a load counts whether it is steady or not. */
#define CAIRN_UNEQUAL_MASS_RATIO 8.0f

/* m/s². A column buckles when its load times the square of its height, in bodies, exceeds a figure
 * that goes with the square of the sub-step rate. This is reached by some 21 crates. */
#define CAIRN_BUCKLING_PER_DOUBLING 25000.0f

/* That load counts up to this many times the column's own weight. More is a blow, or a jam. */
#define CAIRN_OWN_WEIGHT_FACTOR 2.0f

/* The same sag tilts a stack of smaller bodies further. So under this radius, in metres, specific
 * load counts in inverse proportion, but only above the light load, in m/s², of a body or two. */
#define CAIRN_LOAD_REFERENCE_RADIUS 0.5f
#define CAIRN_LIGHT_LOAD 20.0f

/* The factor for a load that several contacts share: solved in turn, they are softer than one. */
#define CAIRN_SHARED_LOAD_FACTOR 2.0f

/* Per step. The peak specific load decays slowly, so that a swaying load does not flip the rate. */
#define CAIRN_PEAK_LOAD_DECAY 0.97f

/* ---- Bodies ---- */

/* Factors that forgive rounding: in a vector clamped to its limit, and a mass from a density. */
#define CAIRN_LENGTH_TOLERANCE 1.000001
#define CAIRN_MIN_MASS_TOLERANCE 0.999f

/* A given rotation whose squared length is this near to 1 keeps its bits. */
#define CAIRN_RENORMALISE_TOLERANCE 5e-7f

/* An inertia tensor that is within this fraction of a multiple of the identity is isotropic. */
#define CAIRN_ISOTROPY_TOLERANCE 1e-6f

/* Radians in a step. Below this, the gyroscopic term is lost in rounding. */
#define CAIRN_SLOW_TURN 0.002f

/* A body's contacts follow its figure axis wholly if that moment is this many times the nearest. */
#define CAIRN_DISTINCT_MOMENT_RATIO 1.5f

/* A body with a round part is one of revolution if two moments agree within this fraction. */
#define CAIRN_ROUND_MOMENT_TOLERANCE 0.001f

/* A body pivots on a point that bears this share of its load, and is lower than the others of
 * its manifold by these metres. */
#define CAIRN_PIVOT_LOAD_SHARE 0.9f
#define CAIRN_PIVOT_CLEARANCE 0.0001f

/* A pivot anticipates this fraction of the gyroscopic change in a sub-step: with all of it, a coin
 * could gain energy. That fades out between these radians a sub-step and twice as many. */
#define CAIRN_PIVOT_LEAD 0.95f
#define CAIRN_PIVOT_LEAD_TURN 0.6f

/* Radians a step. A wheel that turns further wobbles faster than its contacts are found, so that
 * showing them its steering no longer helps. That fades out over a quarter as many more. */
#define CAIRN_STEERING_TURN 2.0f

/* Radians between a figure axis and a contact's normal. Under this, it hardly precesses about it.
 */
#define CAIRN_MIN_PRECESSION_TILT 0.02f

/* The factor by which a rotation may seem to add energy, which is the error of that estimate. */
#define CAIRN_SPIN_ENERGY_TOLERANCE 1.001f

/* Radians. A smaller turn is lost in a quaternion's floats, so it is saved up over some steps. */
#define CAIRN_MIN_KINEMATIC_TURN 5e-5f

/* m/s or rad/s. Slower speeds are dropped before they decay into slow, subnormal numbers. */
#define CAIRN_MIN_SPEED 1e-12f

/* ---- Contacts ---- */

/* Seconds. Warm starting makes a stack a spring that hardly loses energy. To damp its sway, each
 * load eases towards its own recent mean. A steady load is left as it is. */
#define CAIRN_WARM_START_RELAX_TIME 0.07f
#define CAIRN_MEAN_LOAD_TIME 0.15f

/* Metres. Shapes this close get a contact, which stops them only if they go on to meet. */
#define CAIRN_CONTACT_MARGIN 0.02f

/* Metres of overlap that are left alone, so that a resting contact never opens. It is at most
 * this fraction of the smaller body's radius. */
#define CAIRN_SLOP 0.0005f
#define CAIRN_SLOP_FRACTION 0.005f

/* m/s. A contact that opens this fast while still under an unusual load is springing back. */
#define CAIRN_REBOUND_SPEED 0.25f

/* Metres. A touch, as events tell it, ends at this gap. */
#define CAIRN_END_TOUCH_GAP 0.005f

/* The fraction of an overlap that a step undoes, and the most, in m/s. Only positions change. */
#define CAIRN_BAUMGARTE 0.5f
#define CAIRN_MAX_DEPENETRATION_SPEED 3.0f

/* N/kg. The contact load that adds one kilogram to a body's mass in position correction. It is
 * about 2 g, since a supported weight presses on the body from both above and below. */
#define CAIRN_MASS_SCALING_LOAD 20.0f

/* Slops. No correction of other overlaps, or of joints, leaves a body deeper in a static one. */
#define CAIRN_STATIC_DEPTH 4.0f
enum {
    CAIRN_STATIC_ITERATIONS = 4 /* the most, for a body in a corner */
};

/* m/s. A contact that closes faster is an impact, whether it bounces or not. One that closes more
 * slowly than the second never bounces, whatever the world's threshold: it is at rest. */
#define CAIRN_IMPACT_SPEED 1.0f
#define CAIRN_MIN_BOUNCE_SPEED 0.002f

/* An impact is passed on until it changes no velocity by this fraction of its speed. What an
 * inelastic one leaves, the sub-step's own iterations take up. */
#define CAIRN_ELASTIC_TOLERANCE 0.001f
#define CAIRN_INELASTIC_TOLERANCE 0.002f

/* m/s² of specific load. An elastic contact under less merely touches. */
#define CAIRN_TOUCHING_LOAD 2.0f

/* Impacts are solved in rounds of iterations, in each sub-step. The fewest are for when the
 * world's limit on work has been reached. */
enum {
    CAIRN_MIN_IMPACT_ITERATIONS = 6,
    CAIRN_MAX_IMPACT_ITERATIONS = 48,
    CAIRN_MIN_IMPACT_ROUNDS = 2,
    CAIRN_MAX_IMPACT_ROUNDS = 64,
};

/* The mean distance of an evenly pressed face from its middle, as a fraction of its corners': that
 * of a square, a disc and a line. */
#define CAIRN_FACE_RADIUS_FRACTION 0.541f
#define CAIRN_DISC_RADIUS_FRACTION 0.667f
#define CAIRN_LINE_RADIUS_FRACTION 0.5f

/* Metres. It keeps the friction of an unloaded face finite. */
#define CAIRN_MIN_FACE_RADIUS 1e-9f

/* A point contact resists spin like a patch of this fraction of the smaller body's radius. */
#define CAIRN_PATCH_FRACTION 0.02f

/* The fraction added to the diagonal of a manifold's matrix (Tikhonov regularisation), since four
 * points have only three degrees of freedom. It acts on the change of an impulse, so nothing
 * becomes soft. */
#define CAIRN_BLOCK_REGULARISATION 0.001f

/* The least inverse mass that a contact sees, as a fraction of that with no axis locks. */
#define CAIRN_MIN_INVERSE_MASS_FRACTION 0.0001f

/* Metres. Friction acts amid those points of a manifold that are this near to its deepest. */
#define CAIRN_FRICTION_PATCH_DEPTH 0.001f

/* m/s. An unloaded point that closes more slowly is rounding noise. */
#define CAIRN_CLOSING_NOISE 1e-6f

/* A flat or unloaded manifold is recycled until its bodies have moved by this fraction of the
 * smaller one's radius, or by the maximum, in metres. */
#define CAIRN_REUSE_FRACTION 0.015f
#define CAIRN_MAX_REUSE_DISTANCE 0.01f

/* m/s. A manifold that can rock is kept only below this speed: stale geometry feeds a swing. */
#define CAIRN_REUSE_ROCKING_SPEED 0.0005f

/* A body whose centre is within this fraction of its inner radius of an immovable surface has sunk
 * in, and every move that takes it deeper is checked. */
#define CAIRN_SUNK_FRACTION 0.75f

/* Metres. Continuous collision takes a jointed body back this far alone, so that one which is
 * pressed into a surface does not hold up its whole assembly. */
#define CAIRN_LONE_REWIND_DISTANCE 0.003f

/* A cosine. A contact keeps its warm start if its normal turns by under 26°. */
#define CAIRN_SAME_NORMAL_COSINE 0.9f

/* A load outside these is about to underflow or overflow, and is dropped. */
#define CAIRN_MIN_LOAD 1e-20f
#define CAIRN_MAX_LOAD 1e25f

/* ---- Broad phase ---- */

/* A body's box is padded by this fraction of its radius, at most by the metres, and stretched over
 * some steps of its motion, so that the tree seldom changes. */
#define CAIRN_PADDING_FRACTION 0.08f
#define CAIRN_MAX_PADDING 0.1f
#define CAIRN_PADDING_STEPS 3.0f

/* A box is made anew if it has this many times the area that it needs. */
#define CAIRN_MAX_BOX_AREA_RATIO 3.0f

/* Metres by which every box grows: a float's rounding at the edge of the world. */
#define CAIRN_BOX_ROUNDING 0.002f

/* The predicted shift is v dt + this × a dt². Semi-implicit Euler in n sub-steps gives
 * (n + 1) / 2n, which is 0.58 at 60 Hz. */
#define CAIRN_PREDICTED_ACCELERATION 0.6f

/* A child's cost for an insertion is the area that it would gain, plus this fraction of the area
 * that it has. Without that, everything would go to whichever child holds a huge box. */
#define CAIRN_TREE_SIZE_PENALTY 0.1f

/* Of a coordinate, plus a metre. A cast's box grows by this, so that rounding culls nothing. */
#define CAIRN_TREE_CAST_ERROR 5e-7f

/* A moved box stays in its leaf if it overlaps the rest of it by this fraction of its own size. */
#define CAIRN_TREE_REFIT_FRACTION 0.25f

/* Crowding: bodies put inside one another would take time and memory in the square of their number.
 */
enum {
    CAIRN_MANY_NEIGHBOURS = 64,    /* boxes that overlap a body's own: with fewer it never waits */
    CAIRN_CONTACT_ALLOWANCE = 32,  /* for each body; a crate inside a block touches 26 */
    CAIRN_DEEP_CONTACT_WEIGHT = 8, /* so a crowd that was put there is found before a real pile */
    /* Pairs that do not touch are cheap, but take memory. They are limited to these, together. */
    CAIRN_PAIRS_PER_BODY = 32,
    CAIRN_PAIRS_PER_CROWDING = 24,
};

/* A contact is deep beyond this fraction of the smaller body's inner radius. */
#define CAIRN_DEEP_FRACTION 0.1f

/* ---- Joints ---- */

/* m/s or rad/s. The fastest that a joint which has been pulled apart closes. */
#define CAIRN_JOINT_MAX_CORRECTION_SPEED 10.0f

/* A locked row's curvature is estimated, and then moved by this fraction towards what the bodies'
 * velocities show, as far as that is within the second fraction of the estimate. Nearer to
 * 1, an error that alternates in sign would grow. */
#define CAIRN_CURVATURE_FEEDBACK 0.8f
#define CAIRN_CURVATURE_TRUST 0.25f

/* Fractions of a row's inverse mass. With less than the first left by the rows before it, floats
 * cannot tell it from them. With less than the second of what it would have with no axis locks,
 * nothing can move along it. */
#define CAIRN_DEPENDENT_ROW 1e-5f
#define CAIRN_IMMOBILE_ROW 1e-7f

/* What calls for the direct solver. At once, a speed in m/s that the iterations leave in a locked
 * row, or a gap in metres that they leave at the end of a step. For whole steps, a lasting specific
 * load in m/s², or a lasting gap. */
#define CAIRN_DIRECT_RESIDUAL 1.0f
#define CAIRN_DIRECT_GAP 0.004f
#define CAIRN_DIRECT_LOAD 400.0f
#define CAIRN_DIRECT_LASTING_GAP 0.001f

/* The factor on the angular errors and torques of a hinge, slider or weld with more beyond it. */
#define CAIRN_JOINT_LEVERAGE 8.0f

/* The most that one step counts towards a lasting load or gap, as a multiple of that or of its
 * threshold. */
#define CAIRN_LASTING_RISE 2.5f

/* Metres. The direct solver leaves a smaller gap alone. */
#define CAIRN_JOINT_SLOP 1e-5f

/* The direct solver's rows resist as a mass this many times that of the whole articulation would,
 * but at most the second number times their own, which keeps its factors exact in doubles. */
#define CAIRN_DIRECT_PENALTY 1e5
#define CAIRN_DIRECT_MAX_PENALTY 1e12

/* kg/N. In the direct solver's position correction, a touching body gains this mass for its load: a
 * link that bears a weight on a peg must give way less readily than the weight. With as much
 * against a dynamic body, a loaded bridge would sway for ever. */
#define CAIRN_DIRECT_MASS_ON_IMMOVABLE 3.0
#define CAIRN_DIRECT_MASS_ON_DYNAMIC 0.33

/* The direct solver starts again if its impulses call for this many times the damping that it used.
 * A swing stays stable up to 2.7 times. */
#define CAIRN_DIRECT_DAMPING_SLACK 2.0

/* The fraction of an articulation's kinetic energy that its passive rows may add in a sub-step,
 * which is the error of a smooth motion. A new joint's bodies must first turn onto their arcs. */
#define CAIRN_PASSIVE_WORK 1e-4
#define CAIRN_NEW_JOINT_WORK 1e-2

enum {
    /* Factorisations in one direct solve. After the first few, motors and limits may only leave the
     * active set, so that it cannot cycle. */
    CAIRN_DIRECT_ITERATIONS = 8,
    CAIRN_DIRECT_ACTIVATIONS = 3,
    /* The most neighbours that a body may have when it is eliminated. A net needs more. */
    CAIRN_DIRECT_MAX_DEGREE = 6,
};

/* m/s². As CAIRN_LOAD_PER_DOUBLING, for joints that the direct solver cannot take. */
#define CAIRN_JOINT_LOAD_PER_DOUBLING 1500.0f

/* Metres. A net whose joints stay further apart gets twice the sub-steps for each doubling. */
#define CAIRN_JOINT_GAP_PER_DOUBLING 0.025f

/* m/s. A jointed body that is struck faster would move 15 mm from its neighbours in a sub-step. Its
 * island gets twice the sub-steps for each doubling of that. */
#define CAIRN_JOINT_IMPACT_PER_DOUBLING 5.4f

/* rad/s. A jointed body that goes on spinning faster turns over 1/8 radian in a sub-step, and its
 * joints' errors grow with the fourth power of that: a rotor slows, and a gyroscope droops. Its
 * island gets twice the sub-steps for each doubling. */
#define CAIRN_JOINT_SPIN_PER_DOUBLING 45.0f

/* Times that an island is solved in one step, each without the joints that have broken so far. The
 * first half break only those whose overload is at least this fraction of the island's worst. */
enum {
    CAIRN_BREAKING_TRIES = 12
};
#define CAIRN_BREAKING_FRACTION 0.75f

/* Radians of a spring's cycle in a sub-step: 63 Hz at 360 Hz. Iterations cannot follow a faster
 * one, which is damped so as to relax over the sub-steps given. */
#define CAIRN_STIFF_SPRING 1.1f
#define CAIRN_STIFF_SPRING_SUBSTEPS 4.0f

/* A spring given by its frequency follows a changing effective mass at this fraction of the rate
 * at which it is damped, so that the change cannot feed its swing. */
#define CAIRN_SPRING_RETUNING 0.125f

/* Per second: a servo's speed for each metre or radian from its target. It also plans to brake with
 * this fraction of its force, since it knows only the inertia of its own two bodies. */
#define CAIRN_SERVO_GAIN 30.0f
#define CAIRN_SERVO_BRAKING 0.5f

/* m/s or rad/s. A servo that asks for less has arrived, and lets its bodies sleep. */
#define CAIRN_SERVO_ARRIVED 1e-3f

#define CAIRN_GRAB_FREQUENCY 5.0f      /* Hz */
#define CAIRN_GRAB_ACCELERATION 981.0f /* m/s² */
#define CAIRN_GRAB_SPIN_DAMPING 4.0f   /* per second: a held body would swing for ever */

/* ---- Divergence ---- */

/* Multiples of the speed limits. A faster result is clamped to the limit, but beyond these it is
 * taken for a diverged solve. An elastic collision at the limit gives three times it. An applied
 * force may add the limit on each axis in each sub-step. */
#define CAIRN_RUNAWAY_FACTOR 5.0f
#define CAIRN_FORCED_RUNAWAY_FACTOR 256.0f

/* How far a sound rotation's squared length may be from 1. */
#define CAIRN_UNIT_TOLERANCE 0.001f

/* ---- Sleep ---- */

/* A body under the sleep thresholds may still be going somewhere. It is, if its mean speed over the
 * sleep time is above this fraction of them. That grows with the island, up to the most, because
 * a large one sways for longer. */
#define CAIRN_DRIFT_FRACTION 0.001f
#define CAIRN_DRIFT_FRACTION_PER_BODY 0.001f
#define CAIRN_MAX_DRIFT_FRACTION 0.1f

/* A contact supports a body if this fraction of its force, or more, acts against gravity. */
#define CAIRN_SUPPORT_FRACTION 0.0001f

/* Seconds. A body that has swung for this long within this width is going nowhere, although without
 * damping it would swing for ever. The width is in seconds at the threshold speeds: 3 mm by
 * default. */
#define CAIRN_OSCILLATION_TIME 2.0f
#define CAIRN_OSCILLATION_AMPLITUDE 0.06f
#define CAIRN_OSCILLATION_GROWTH 1.05f /* a swing that is wider by less is the same swing */

/* Metres. Two sleepers that overlap by more were put there, and must wake to separate. */
#define CAIRN_WAKE_OVERLAP 0.01f

/* A body amid this many dynamic ones has nowhere to go, so only the thresholds apply to it.
 * Otherwise the balls that creep through a pile's hollows would keep it awake for minutes. */
enum {
    CAIRN_PILE_NEIGHBOURS = 3
};

/* Fractions of the thresholds. Under the first, a change of speed is rounding noise. Under the
 * second, a body that nothing holds is motionless. */
#define CAIRN_SPEED_NOISE_FRACTION 0.0005f
#define CAIRN_MOTIONLESS_FRACTION 0.00002f

/* Steps between splits of the islands that have lost a link. */
enum {
    CAIRN_SPLIT_INTERVAL = 16
};

/* ---- Characters ---- */

/* A character rests below this fraction of the sleep threshold: what is left is its ground's. */
#define CAIRN_CHARACTER_REST_FRACTION 0.2f

/* m/s. A character that the solver lets slip more slowly is held by friction. */
#define CAIRN_CHARACTER_SLIP_SPEED 0.002f

/* m/s. A joint that raises a standing character faster than this has lifted it. */
#define CAIRN_JOINT_LIFT_SPEED 0.05f
