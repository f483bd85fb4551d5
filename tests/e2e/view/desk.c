#include "tests/e2e/view/desk.h"

#include "tests/support/wait.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_WORDS = 48
};

static void start_display(cairn_desk *desk)
{
    desk->screen_path = cairn_scratch_path(&desk->scratch, "Xvfb_screen0");
    desk->display = cairn_test_start(CAIRN_ARGV("Xvfb", "-displayfd", "1", "-nolisten", "tcp",
                                                "-noreset", "-nocursor", "-screen", "0",
                                                "480x270x24", "-fbdir", desk->scratch.folder));
    CAIRN_AWAIT(!cairn_test_poll(&desk->display) || strchr(desk->display.out, '\n'));
    if (desk->display.ended) {
        cairn_test_abort("Xvfb did not start: %s", desk->display.err);
    }
    snprintf(desk->display_variable, sizeof desk->display_variable, "DISPLAY=:%.*s",
             (int)strcspn(desk->display.out, "\n"), desk->display.out);
}

void cairn_desk_open(cairn_desk *desk, const char *const arguments[])
{
    start_display(desk);
    const char *argv[MAX_WORDS] = {"cairn-view", "--size=380x210", "--quality=low",
                                   "--yaw=0",    "--pitch=0",      "--log-level=debug"};
    size_t count = 0;
    while (argv[count]) {
        count++;
    }
    for (size_t i = 0; arguments[i]; i++) {
        argv[count++] = arguments[i];
    }
    desk->viewer = cairn_test_start_with((cairn_test_launch){
        argv, CAIRN_ARGV(desk->display_variable, "SDL_VIDEODRIVER=x11", CAIRN_NO_LEAK_CHECK),
        .directory = desk->scratch.folder});
    cairn_desk_await_log(desk, "drawing with");
    cairn_desk_do(desk, "windowmove --sync %1 0 0 windowfocus --sync %1 mousemove 190 105");
}

int cairn_desk_close(cairn_desk *desk)
{
    cairn_desk_do(desk, "keydown ctrl+q");
    const int status = cairn_test_wait(&desk->viewer);
    cairn_test_stop(&desk->display);
    cairn_test_process_free(&desk->viewer);
    cairn_test_process_free(&desk->display);
    cairn_scratch_free(&desk->scratch);
    return status;
}

/* After a search, xdotool would send keys to the window that it found, not through the keyboard. */
void cairn_desk_do(cairn_desk *desk, const char *commands)
{
    char line[512];
    snprintf(line, sizeof line, "xdotool %s %s",
             strstr(commands, "%1") ? "search --sync --onlyvisible --name ^Cairn" : "", commands);
    const char *argv[MAX_WORDS] = {0};
    char *rest = NULL;
    for (size_t i = 0; i + 1 < MAX_WORDS; i++) {
        argv[i] = strtok_r(i == 0 ? line : NULL, " ", &rest);
    }
    cairn_test_process tool = cairn_test_run_with(
        (cairn_test_launch){argv, .environment = CAIRN_ARGV(desk->display_variable)});
    if (tool.status != 0) {
        cairn_test_abort("xdotool %s: %s", commands, tool.err);
    }
    cairn_test_process_free(&tool);
}

void cairn_desk_await_log(cairn_desk *desk, const char *text)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    for (;;) {
        const bool running = cairn_test_poll(&desk->viewer);
        const char *found = strstr(desk->viewer.err + desk->log_read, text);
        if (found) {
            desk->log_read = (size_t)(found - desk->viewer.err) + strlen(text);
            return;
        }
        if (!running || !cairn_test_pause_before(deadline)) {
            cairn_test_abort("the viewer never logged \"%s\":\n%s", text, desk->viewer.err);
        }
    }
}

cairn_picture cairn_desk_screenshot(cairn_desk *desk)
{
    char name[32];
    snprintf(name, sizeof name, "cairn-%03u.png", ++desk->screenshots);
    cairn_desk_do(desk, "key F12");
    cairn_desk_await_log(desk, name);
    return cairn_picture_read_png(cairn_scratch_path(&desk->scratch, name));
}

bool cairn_desk_shows(const cairn_desk *desk, uint32_t color)
{
    const cairn_picture screen = cairn_picture_read_dump(desk->screen_path);
    const size_t count = cairn_picture_count(&screen, color);
    free(screen.pixels);
    return count > 0;
}

int cairn_desk_warmth(const cairn_desk *desk, int x, int y)
{
    const cairn_picture screen = cairn_picture_read_dump(desk->screen_path);
    const int warmth = cairn_picture_warmth(&screen, x, y);
    free(screen.pixels);
    return warmth;
}
