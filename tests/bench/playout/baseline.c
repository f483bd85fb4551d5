#include "tests/bench/playout/baseline.h"

/* The weight of each arrival in the offset: it follows a change in about a second. */
#define OFFSET_GAIN (1.0 / 30)

static struct cairn_baseline_state *state_at(bench_baseline *baseline, uint64_t number)
{
    return &baseline->ring[number % CAIRN_BASELINE_STATES];
}

void cairn_baseline_note(void *context, const cairn_trial *trial)
{
    bench_baseline *baseline = context;
    const double gain = fmax(1.0 / (double)(baseline->received + 1), OFFSET_GAIN);
    struct cairn_baseline_state *state = state_at(baseline, baseline->received++);
    state->time = (double)trial->receiver.position.header.tick / trial->world.tick_rate;
    for (uint32_t i = 0; i < CAIRN_BASELINE_BODIES; i++) {
        state->positions[i] = cairn_decoder_find(trial->receiver.decoder, i + 1)->pose.position;
    }
    baseline->offset += gain * (trial->wall - state->time - baseline->offset);
}

void cairn_baseline_sample(bench_baseline *baseline, double wall)
{
    const uint64_t newest = baseline->received - 1;
    const double wanted = fmax(wall - baseline->offset - CAIRN_BASELINE_BUFFER, baseline->time);
    baseline->held = wanted > state_at(baseline, newest)->time;
    baseline->time = fmin(wanted, state_at(baseline, newest)->time);
    while (baseline->shown_state < newest &&
           state_at(baseline, baseline->shown_state + 1)->time <= baseline->time) {
        baseline->shown_state++;
    }
    const struct cairn_baseline_state *from = state_at(baseline, baseline->shown_state);
    const struct cairn_baseline_state *to =
        state_at(baseline, baseline->shown_state + (baseline->shown_state < newest));
    const double fraction =
        to == from ? 0 : (baseline->time - from->time) / (to->time - from->time);
    for (uint32_t i = 0; i < CAIRN_BASELINE_BODIES; i++) {
        const cairn_vec3 stride = position_sub(to->positions[i], from->positions[i]);
        baseline->positions[i] =
            position_add(from->positions[i], vec3_scale(stride, (float)fraction));
    }
}
