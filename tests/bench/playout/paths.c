#include "tests/bench/playout/paths.h"

#define GRAVITY 9.81

void cairn_bench_fairground(uint32_t index, double time, cairn_model_body *body)
{
    const double period = 1 + (index % 97) * 0.0731;
    const double phase = fmod(time, period);
    const double angle = 2 * CAIRN_PI * phase / period;
    body->pose.position =
        index % 2 ? (cairn_position){cos(angle), 2, sin(angle)}
                  : (cairn_position){index % 100, GRAVITY * phase * (period - phase) / 2, 0};
    body->pose.rotation = quat_from_axis_angle((cairn_vec3){0.6f, 0, 0.8f}, (float)angle);
}

void cairn_bench_dormitory(uint32_t index, double time, cairn_model_body *body)
{
    body->asleep = index >= CAIRN_BENCH_AWAKE_AMONG_SLEEPERS;
    if (!body->asleep) {
        cairn_bench_fairground(index, time, body);
    }
}
