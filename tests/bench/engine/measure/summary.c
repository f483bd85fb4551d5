#include "tests/bench/engine/measure/summary.h"

#include <stdio.h>

/* NULL if no peer ran, or with `is_peer` false, no form of Cairn. */
static const bench_run *fastest(const bench_run *runs, uint32_t count, bool is_peer)
{
    const bench_run *best = NULL;
    for (const bench_run *run = runs; run < runs + count; run++) {
        if (run->engine->is_peer == is_peer && !bench_was_skipped(run) &&
            (!best || run->result.mean < best->result.mean)) {
            best = run;
        }
    }
    return best;
}

void bench_summary_add(bench_summary *summary, const char *scene, const bench_run *runs,
                       uint32_t count)
{
    const bench_run *cairn = fastest(runs, count, false);
    const bench_run *peer = fastest(runs, count, true);
    if (!cairn || !peer) {
        return;
    }
    bench_summary_row row = {
        .peer = peer->engine->name,
        .speed_up = peer->result.mean / cairn->result.mean,
        .slowest_speed_up =
            cairn->result.slowest > 0 ? peer->result.slowest / cairn->result.slowest : (double)NAN,
    };
    snprintf(row.scene, sizeof row.scene, "%s", scene);
    cairn_array_push(summary, row);
}

double bench_summary_geometric_mean(const bench_summary *summary)
{
    double sum = 0;
    for (uint32_t i = 0; i < summary->count; i++) {
        sum += log(summary->items[i].speed_up);
    }
    return exp(sum / summary->count);
}

void bench_summary_print(const bench_summary *summary)
{
    if (summary->count == 0) {
        return;
    }
    const bool has_slowest = !isnan(summary->items[0].slowest_speed_up);
    printf("\nThe fastest peer's time over Cairn's: above 1, Cairn is faster.\n\n");
    printf("%-18s %-12s%8s%s\n", "scene", "peer", "mean", has_slowest ? "   slowest" : "");
    for (uint32_t i = 0; i < summary->count; i++) {
        const bench_summary_row *row = &summary->items[i];
        printf("%-18s %-12s%8.2f", row->scene, row->peer, row->speed_up);
        if (has_slowest) {
            printf("%10.2f", row->slowest_speed_up);
        }
        printf("\n");
    }
    printf("geometric mean of %-13u%8.2f\n", summary->count, bench_summary_geometric_mean(summary));
}
