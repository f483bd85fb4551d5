/* A viewer on an X server of its own, worked through xdotool as a user would work it. */
#pragma once

#include "tests/e2e/view/image.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

/* One crate of 1 m, asleep and weightless at the origin, and so in the middle of the window. */
#define CAIRN_CRATE_SCENE                                                                          \
    "{\"world\": {\"gravity\": [0, 0, 0]}, \"bodies\": [{\"name\": \"crate\", \"asleep\": true,"   \
    "\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}}]}"

/* Mesa and the X libraries keep memory to the end, and are unloaded before a leak could be traced
 * to them and excused. The unit tests check the viewer's own code for leaks. */
#define CAIRN_NO_LEAK_CHECK "LSAN_OPTIONS=detect_leaks=0"

/* A zeroed one is ready. */
typedef struct cairn_desktop {
    cairn_scratch scratch; /* the viewer's working directory */
    cairn_test_process display, viewer;
    char display_variable[32];
    const char *screen_path;
    size_t log_read; /* bytes of the viewer's log that have been awaited */
    unsigned screenshots;
} cairn_desktop;

/* Starts the viewer with these arguments, in the top left corner, with a window of 380 by 210. Its
 * camera is on the +z side, and the pointer is in the middle. */
void cairn_desktop_open(cairn_desktop *desktop, const char *const arguments[]);

/* Quits with Ctrl+Q, frees everything, and returns the viewer's exit status. */
int cairn_desktop_close(cairn_desktop *desktop);

/* Runs a chain of xdotool's commands, in which "%1" is the viewer's window. */
void cairn_desktop_do(cairn_desktop *desktop, const char *commands);

/* Switches the keyboard to one of XKB's layouts, whose variant may be empty. */
void cairn_desktop_set_layout(cairn_desktop *desktop, const char *layout, const char *variant);

/* Waits for the text to be logged, later than whatever was awaited before. */
void cairn_desktop_await_log(cairn_desktop *desktop, const char *text);

/* Presses F12 and gives the picture, which shows the effect of all earlier input. */
cairn_test_image cairn_desktop_screenshot(cairn_desktop *desktop);

/* These two look at the screen itself. */
bool cairn_desktop_shows(const cairn_desktop *desktop, uint32_t color);
int cairn_desktop_warmth(const cairn_desktop *desktop, int x, int y);
