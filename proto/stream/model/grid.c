#include "proto/stream/model/grid.h"

#include "common/containers/hash.h"

enum {
    COMPONENTS = 4, /* w, x, y, z */
    TURNS = 3,
    /* Rounding moves each component by under 2 steps, so it can reorder any within 4. */
    TIE_STEPS = 4,
};

/* The component that each rotation axis stands for. */
static uint32_t component_of(uint32_t turn, uint32_t pole)
{
    return turn + (turn >= pole);
}

/* Halves go away from zero. A NaN gives 0. */
static int32_t nearest(double steps)
{
    if (!(fabs(steps) < CAIRN_GRID_MAX_POSITION)) {
        return ((steps > 0) - (steps < 0)) * CAIRN_GRID_MAX_POSITION;
    }
    return (int32_t)(steps + copysign(0.5, steps));
}

/* The quaternion times the returned length. Both are whole numbers. */
static int64_t unproject(const cairn_grid_pose *pose, cairn_precision precision,
                         int64_t scaled[COMPONENTS])
{
    const int64_t unit = INT64_C(1) << precision.rotation_bits;
    int64_t square = 0;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        const int64_t steps = pose->axes[CAIRN_GRID_FIRST_TURN + turn];
        scaled[component_of(turn, pose->pole)] = 2 * unit * steps;
        square += steps * steps;
    }
    scaled[pose->pole] = unit * unit - square;
    return unit * unit + square;
}

/* As unproject, in doubles, which hold these whole numbers exactly. */
static inline cairn_quat expand_rotation(const cairn_grid_pose *pose, cairn_precision precision)
{
    const double unit = 1 << precision.rotation_bits;
    const int32_t *turns = pose->axes + CAIRN_GRID_FIRST_TURN;
    const double a = turns[0];
    const double b = turns[1];
    const double c = turns[2];
    const double square = a * a + b * b + c * c;
    const double scaled[COMPONENTS] = {2 * unit * a, 2 * unit * b, 2 * unit * c,
                                       unit * unit - square};
    static const uint8_t PLACES[COMPONENTS][COMPONENTS] = {
        {3, 0, 1, 2}, {0, 3, 1, 2}, {0, 1, 3, 2}, {0, 1, 2, 3}};
    const uint8_t *place = PLACES[pose->pole];
    const double length = copysign(unit * unit + square, scaled[place[0]]);
    /* Adding 0 turns a negative zero into a plain one. */
    return (cairn_quat){
        (float)(scaled[place[1]] / length + 0), (float)(scaled[place[2]] / length + 0),
        (float)(scaled[place[3]] / length + 0), (float)(scaled[place[0]] / length + 0)};
}

cairn_pose cairn_grid_expand(const cairn_grid_pose *pose, cairn_precision precision)
{
    const double step = 1.0 / (1 << precision.position_bits);
    return (cairn_pose){{pose->axes[0] * step, pose->axes[1] * step, pose->axes[2] * step},
                        expand_rotation(pose, precision)};
}

static void project(const double q[COMPONENTS], double length, uint32_t pole,
                    cairn_precision precision, cairn_grid_pose *pose)
{
    const double scale =
        copysign((1 << precision.rotation_bits) / (length + fabs(q[pole])), q[pole]);
    pose->pole = pole;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        pose->axes[CAIRN_GRID_FIRST_TURN + turn] = nearest(q[component_of(turn, pole)] * scale);
    }
}

static void round_rotation(cairn_quat rotation, cairn_precision precision, cairn_grid_pose *pose)
{
    const double q[COMPONENTS] = {rotation.w, rotation.x, rotation.y, rotation.z};
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    if (!(length > 0 && isfinite(length))) {
        return;
    }
    uint32_t largest = 0;
    for (uint32_t i = 1; i < COMPONENTS; i++) {
        largest = fabs(q[i]) > fabs(q[largest]) ? i : largest;
    }
    /* The rotation may already be on the grid of a pole that was the largest before rounding. */
    const double tied = fabs(q[largest]) - (double)TIE_STEPS / (1 << precision.rotation_bits);
    for (uint32_t pole = 0; pole < COMPONENTS; pole++) {
        if (pole != largest && fabs(q[pole]) >= tied) {
            project(q, length, pole, precision, pose);
            const cairn_quat r = expand_rotation(pose, precision);
            if (r.w == q[0] && r.x == q[1] && r.y == q[2] && r.z == q[3]) {
                return;
            }
        }
    }
    project(q, length, largest, precision, pose);
}

cairn_grid_pose cairn_grid_round(const cairn_pose *pose, cairn_precision precision)
{
    const double scale = 1 << precision.position_bits;
    cairn_grid_pose rounded = {.axes = {nearest(pose->position.x * scale),
                                        nearest(pose->position.y * scale),
                                        nearest(pose->position.z * scale)}};
    round_rotation(pose->rotation, precision, &rounded);
    return rounded;
}

void cairn_grid_change_pole(cairn_grid_pose *pose, uint32_t pole, cairn_precision precision)
{
    int64_t q[COMPONENTS] = {0};
    const int64_t length = unproject(pose, precision, q);
    const int64_t sign = q[pole] < 0 ? -1 : 1;
    const int64_t divisor = length + sign * q[pole];
    const int64_t unit = INT64_C(1) << precision.rotation_bits;
    pose->pole = pole;
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        /* The quotient is within ±unit, so adding `unit` to it makes the division round down. */
        const int64_t dividend = unit * (sign * q[component_of(turn, pole)] + divisor);
        pose->axes[CAIRN_GRID_FIRST_TURN + turn] =
            (int32_t)((dividend + divisor / 2) / divisor - unit);
    }
}

uint32_t cairn_row_hash(const cairn_row *row)
{
    uint64_t position[3];
    uint32_t rotation[4];
    memcpy(position, &row->pose.position, sizeof position);
    memcpy(rotation, &row->pose.rotation, sizeof rotation);
    uint64_t hash = cairn_hash_word(row->id, position[0]);
    hash = cairn_hash_word(hash, position[1]);
    hash = cairn_hash_word(hash, position[2]);
    hash = cairn_hash_word(hash, (uint64_t)rotation[0] << 32 | rotation[1]);
    hash = cairn_hash_word(hash, (uint64_t)rotation[2] << 32 | rotation[3]);
    return (uint32_t)cairn_hash_word(hash, row->flags & CAIRN_ROW_ASLEEP);
}
