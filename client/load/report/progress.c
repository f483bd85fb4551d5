#include "client/load/report/progress.h"

#include "client/cli/figures.h"
#include "common/os/file.h"

#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

/* Seconds between drawings. */
#define DRAWING_PERIOD 0.25

static bool is_due(cairn_load_progress *progress, double now)
{
    if (!progress->shown || now < progress->drawn_at + DRAWING_PERIOD) {
        return false;
    }
    progress->drawn_at = now;
    return true;
}

static void draw(cairn_load_progress *progress, cairn_buffer *lines)
{
    cairn_buffer out = {0};
    cairn_panel_draw(&progress->panel, cairn_terminal_size_of(STDERR_FILENO),
                     cairn_buffer_bytes(lines), &out);
    cairn_write_all(STDERR_FILENO, out.data, out.size);
    cairn_buffer_free(&out);
    cairn_buffer_free(lines);
}

static void write_bar(cairn_buffer *lines, const char *label, double fraction)
{
    cairn_buffer_printf(lines, "%-10s [", label);
    for (int i = 0; i < BAR_WIDTH; i++) {
        cairn_buffer_printf(lines, "%c", i < fraction * BAR_WIDTH ? '#' : '.');
    }
    cairn_buffer_printf(lines, "] ");
}

static void write_times(cairn_buffer *lines, const char *label, const cairn_histogram *times)
{
    if (times->count > 0) {
        cairn_buffer_printf(lines, "%-10s p50 %s ms, p99 %s ms\n", label,
                            cairn_figure_real(cairn_histogram_percentile(times, 50)).text,
                            cairn_figure_real(cairn_histogram_percentile(times, 99)).text);
    }
}

static void write_clients(cairn_buffer *lines, uint32_t present, const cairn_load_stats *stats)
{
    cairn_buffer_printf(lines, "%-10s %s connected, %s failed, %s dropped\n", "clients",
                        cairn_figure_count(present).text, cairn_figure_count(stats->failed).text,
                        cairn_figure_count(stats->dropped).text);
}

void cairn_load_progress_joining(cairn_load_progress *progress, const cairn_load_outcome *so_far,
                                 double now)
{
    if (!is_due(progress, now)) {
        return;
    }
    const cairn_load_stats *stats = &so_far->stats;
    cairn_buffer lines = {0};
    write_bar(&lines, "joining", (double)(stats->connected + stats->failed) / so_far->clients);
    cairn_buffer_printf(&lines, "%s clients\n", cairn_figure_count(so_far->clients).text);
    write_clients(&lines, stats->connected, stats);
    write_times(&lines, "join time", &stats->join);
    draw(progress, &lines);
}

void cairn_load_progress_measuring(cairn_load_progress *progress, const cairn_load_outcome *so_far,
                                   uint32_t present, double now)
{
    if (!is_due(progress, now)) {
        return;
    }
    const cairn_load_window *window = &so_far->stats.window;
    const cairn_load_traffic traffic = cairn_load_window_traffic(window);
    cairn_buffer lines = {0};
    write_bar(&lines, "measuring", so_far->seconds / progress->seconds);
    cairn_buffer_printf(&lines, "%.0f of %g s\n", so_far->seconds, progress->seconds);
    write_clients(&lines, present, &so_far->stats);
    cairn_buffer_printf(&lines, "%-10s %s a second, %s %% delivered, %s/s\n", "frames",
                        cairn_figure_real((double)traffic.frames / so_far->seconds).text,
                        cairn_figure_real(cairn_load_window_delivered_percent(window)).text,
                        cairn_figure_bytes((double)traffic.bytes / so_far->seconds).text);
    write_times(&lines, "frame age", &window->age);
    write_times(&lines, "commands", &window->command_latency);
    draw(progress, &lines);
}

void cairn_load_progress_clear(cairn_load_progress *progress)
{
    if (progress->panel.rows > 0) {
        draw(progress, &(cairn_buffer){0});
    }
}
