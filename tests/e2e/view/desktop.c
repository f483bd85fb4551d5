#include "tests/e2e/view/desktop.h"

#include "tests/support/wait.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_WORDS = 48
};

static void start_display(cairn_desktop *desktop)
{
    desktop->screen_path = cairn_scratch_path(&desktop->scratch, "Xvfb_screen0");
    desktop->display = cairn_test_start(
        CAIRN_ARGV("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor",
                   "-screen", "0", "480x270x24", "-fbdir", desktop->scratch.folder));
    CAIRN_AWAIT(!cairn_test_poll(&desktop->display) || strchr(desktop->display.out, '\n'));
    if (desktop->display.ended) {
        cairn_test_abort("Xvfb did not start: %s", desktop->display.err);
    }
    snprintf(desktop->display_variable, sizeof desktop->display_variable, "DISPLAY=:%.*s",
             (int)strcspn(desktop->display.out, "\n"), desktop->display.out);
}

void cairn_desktop_open(cairn_desktop *desktop, const char *const arguments[])
{
    start_display(desktop);
    const char *argv[MAX_WORDS] = {"cairn-view", "--size=380x210", "--quality=low",
                                   "--yaw=0",    "--pitch=0",      "--log-level=debug"};
    size_t count = 0;
    while (argv[count]) {
        count++;
    }
    for (size_t i = 0; arguments[i]; i++) {
        argv[count++] = arguments[i];
    }
    desktop->viewer = cairn_test_start_with((cairn_test_launch){
        argv, CAIRN_ARGV(desktop->display_variable, "SDL_VIDEODRIVER=x11", CAIRN_NO_LEAK_CHECK),
        .directory = desktop->scratch.folder});
    cairn_desktop_await_log(desktop, "drawing with");
    cairn_desktop_do(desktop, "windowmove --sync %1 0 0 windowfocus --sync %1 mousemove 190 105");
}

int cairn_desktop_close(cairn_desktop *desktop)
{
    cairn_desktop_do(desktop, "keydown ctrl+q");
    const int status = cairn_test_wait(&desktop->viewer);
    cairn_test_stop(&desktop->display);
    cairn_test_process_free(&desktop->viewer);
    cairn_test_process_free(&desktop->display);
    cairn_scratch_free(&desktop->scratch);
    return status;
}

/* After a search, xdotool would send keys to the window that it found, not through the keyboard. */
void cairn_desktop_do(cairn_desktop *desktop, const char *commands)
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
        (cairn_test_launch){argv, .environment = CAIRN_ARGV(desktop->display_variable)});
    if (tool.status != 0) {
        cairn_test_abort("xdotool %s: %s", commands, tool.err);
    }
    cairn_test_process_free(&tool);
}

void cairn_desktop_set_layout(cairn_desktop *desktop, const char *layout, const char *variant)
{
    cairn_test_process tool = cairn_test_run_with(
        (cairn_test_launch){CAIRN_ARGV("setxkbmap", "-layout", layout, "-variant", variant),
                            CAIRN_ARGV(desktop->display_variable)});
    if (tool.status != 0) {
        cairn_test_abort("setxkbmap %s: %s", layout, tool.err);
    }
    cairn_test_process_free(&tool);
}

void cairn_desktop_await_log(cairn_desktop *desktop, const char *text)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    for (;;) {
        const bool running = cairn_test_poll(&desktop->viewer);
        const char *found = strstr(desktop->viewer.err + desktop->log_read, text);
        if (found) {
            desktop->log_read = (size_t)(found - desktop->viewer.err) + strlen(text);
            return;
        }
        if (!running || !cairn_test_pause_before(deadline)) {
            cairn_test_abort("the viewer never logged \"%s\":\n%s", text, desktop->viewer.err);
        }
    }
}

cairn_test_image cairn_desktop_screenshot(cairn_desktop *desktop)
{
    char name[32];
    snprintf(name, sizeof name, "cairn-%03u.png", ++desktop->screenshots);
    cairn_desktop_do(desktop, "key F12");
    cairn_desktop_await_log(desktop, name);
    return cairn_test_image_read_png(cairn_scratch_path(&desktop->scratch, name));
}

bool cairn_desktop_shows(const cairn_desktop *desktop, uint32_t color)
{
    const cairn_test_image screen = cairn_test_image_read_dump(desktop->screen_path);
    const size_t count = cairn_test_image_count(&screen, color);
    free(screen.pixels);
    return count > 0;
}

int cairn_desktop_warmth(const cairn_desktop *desktop, int x, int y)
{
    const cairn_test_image screen = cairn_test_image_read_dump(desktop->screen_path);
    const int warmth = cairn_test_image_warmth(&screen, x, y);
    free(screen.pixels);
    return warmth;
}
