/* Turns a joint's spring into the softness of its rows. */
#include "server/physics/solver/joints/joint.h"

/* A spring's stiffness follows the inertia that it moves. If that changes with the pose, the spring
 * can pump energy in, and only the drain of an implicit one keeps it safe. */
static bool may_swing_freely(const cairn_solver_joint *self)
{
    const cairn_joint_type type = self->joint->def.type;
    const bool central =
        vec3_is_zero(self->a.frame.position) && vec3_is_zero(self->b.frame.position);
    return ((type == CAIRN_JOINT_HINGE || type == CAIRN_JOINT_SLIDER) && self->alone) ||
           (type == CAIRN_JOINT_DISTANCE && central);
}

static cairn_softness spring_softness(const cairn_solver_joint *self, cairn_joint_spring spring,
                                      float h)
{
    if (spring.frequency == 0) {
        return (cairn_softness){0};
    }
    const float omega =
        (float)(2 * CAIRN_PI) * cairn_min(spring.frequency, CAIRN_MAX_SOLVED_FREQUENCY);
    const float phase = h * omega;
    const float stiffness = may_swing_freely(self) ? cairn_min(phase / CAIRN_STIFF_SPRING, 1) : 1;
    const float implicit = (stiffness * stiffness) * (stiffness * stiffness);
    const float leak = 1 / (1 + phase * (2 * spring.damping + implicit * phase));
    return (cairn_softness){phase * omega * leak, leak};
}

void cairn_joint_soften(cairn_solver_joint *self, float h, float least_damping)
{
    const cairn_joint_def *def = &self->joint->def;
    if (def->type == CAIRN_JOINT_GRAB) {
        const cairn_joint_spring usual = {CAIRN_GRAB_FREQUENCY, 1};
        self->locked_softness =
            spring_softness(self, def->spring.frequency > 0 ? def->spring : usual, h);
        self->sprung_softness = (cairn_softness){0, 1 / (1 + h * CAIRN_GRAB_SPIN_DAMPING)};
    } else {
        const cairn_joint_spring spring = {def->spring.frequency,
                                           cairn_max(def->spring.damping, least_damping)};
        self->sprung_softness = spring_softness(self, spring, h);
        self->locked_softness =
            def->type == CAIRN_JOINT_FIXED ? self->sprung_softness : (cairn_softness){0};
    }
}

void cairn_joint_damp_deflection(cairn_solver_joint *self, float h)
{
    const cairn_joint_def *def = &self->joint->def;
    if (def->spring.frequency == 0 ||
        (def->type != CAIRN_JOINT_BALL && def->type != CAIRN_JOINT_FIXED)) {
        return;
    }
    float deflection = self->rows.max_error;
    for (uint32_t i = 0; i < self->rows.sprung_count; i++) {
        deflection = cairn_max(deflection, fabsf(self->rows.sprung[i].error));
    }
    cairn_joint_soften(self, h, CAIRN_DEFLECTION_DAMPING * cairn_min(deflection, 1));
}
