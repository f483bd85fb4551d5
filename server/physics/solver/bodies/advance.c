/* Takes the bodies through a sub-step. */
#include "server/physics/solver/bodies/spin.h"

static inline void accelerate(cairn_desk *desk, uint32_t index)
{
    cairn_solver_body *body = &desk->bodies[index];
    cairn_solver_drive *drive = &desk->drives[index];
    if (drive->whirls) {
        cairn_spin_whirl(desk, index);
    }
    const cairn_quad left = {drive->gain[3], drive->gain[3], drive->gain[3], 0};
    const cairn_quad spin_left = {drive->spin_gain[3], drive->spin_gain[3], drive->spin_gain[3], 0};
    const cairn_quad velocity = (body->velocity + drive->gain) * left;
    const cairn_quad spin = (body->spin + drive->spin_gain) * spin_left;
    body->velocity = velocity + drive->push;
    body->spin = spin + drive->spin_push;
    drive->push = velocity;
    drive->spin_push = spin;
}

static inline void move(cairn_desk *desk, uint32_t index)
{
    cairn_solver_body *body = &desk->bodies[index];
    cairn_solver_drive *drive = &desk->drives[index];
    drive->push = body->velocity - drive->push;
    drive->spin_push = body->spin - drive->spin_push;
    body->shift += body->velocity * desk->substep;
    body->turn += body->spin * desk->substep;
}

void cairn_bodies_accelerate(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        accelerate(context, index);
    }
}

void cairn_bodies_move(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        move(context, index);
    }
}

void cairn_bodies_move_and_accelerate(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    for (uint32_t index = begin + 1; index <= end; index++) {
        move(context, index);
        accelerate(context, index);
    }
}

static void coast(cairn_solver_body *body, float seconds)
{
    body->shift += body->velocity * seconds;
    body->turn += body->spin * seconds;
}

void cairn_bodies_reach_bounce(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_desk *desk = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&desk->bodies[index], desk->bodies[index].shift[3]);
    }
}

void cairn_bodies_leave_bounce(void *context, uint32_t begin, uint32_t end, uint32_t worker)
{
    (void)worker;
    const cairn_desk *desk = context;
    for (uint32_t index = begin + 1; index <= end; index++) {
        coast(&desk->bodies[index], -desk->bodies[index].shift[3]);
        desk->bodies[index].shift[3] = 0;
    }
}
