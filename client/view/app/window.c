#include "client/view/app/window.h"

#include <SDL.h>

#define STANDARD_DPI 96.0f
#define HIGH_DPI 150.0f /* below this, a display's reported size is too unreliable to act on */
#define DEFAULT_REFRESH_RATE 60

/* The overlay needs this many points. In a smaller window a point is smaller. */
static const cairn_point overlay_size = {760, 420};

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static bool may_have_display(void)
{
#ifdef __APPLE__
    return true;
#else
    return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") || is_set("SDL_VIDEODRIVER");
#endif
}

/* SDL falls back on these without a word. */
static bool driver_is_invisible(void)
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0 ||
           strcmp(driver, "evdev") == 0;
}

static bool fail_without_display(cairn_error *error)
{
    const char *display = getenv("DISPLAY");
    const bool named = display && *display;
    return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "no display to open a window on (DISPLAY is %s%s); use --screenshot "
                      "FILE.png, or cairn-ctl watch",
                      named ? display : "not set", named ? ", but SDL cannot use it" : "");
}

/* X11 counts in pixels whatever their size, so there only the dots per inch can tell. */
static float system_scale(int display)
{
    float dpi = 0;
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") != 0 ||
        SDL_GetDisplayDPI(display, NULL, &dpi, NULL) != 0 || dpi < HIGH_DPI) {
        return 1;
    }
    return cairn_min(roundf(2 * dpi / STANDARD_DPI) / 2, 4);
}

static cairn_pixels first_size(cairn_window_request request)
{
    if (!request.visible) {
        return (cairn_pixels){16, 16};
    }
    const float scale = request.scale > 0 ? request.scale : system_scale(0);
    cairn_point size = {request.size.x * scale, request.size.y * scale};
    SDL_Rect desktop;
    if (SDL_GetDisplayUsableBounds(0, &desktop) == 0) {
        size =
            (cairn_point){cairn_min(size.x, (float)desktop.w), cairn_min(size.y, (float)desktop.h)};
    }
    return (cairn_pixels){(int)size.x, (int)size.y};
}

static bool create_context(cairn_view_window *window, cairn_error *error)
{
    const cairn_pixels size = first_size(window->request);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    window->handle =
        SDL_CreateWindow(window->request.title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                         size.width, size.height,
                         SDL_WINDOW_OPENGL | SDL_WINDOW_ALLOW_HIGHDPI |
                             (window->request.visible ? SDL_WINDOW_RESIZABLE : SDL_WINDOW_HIDDEN));
    window->context = window->handle ? SDL_GL_CreateContext(window->handle) : NULL;
    return window->context ||
           cairn_fail(error, CAIRN_ERROR_UNSUPPORTED,
                      "cannot start OpenGL 3.3: %s (on Debian, install libegl1, libegl-mesa0 and "
                      "libgl1-mesa-dri)",
                      SDL_GetError());
}

/* `driver` is NULL for SDL's own choice. */
static bool start(cairn_view_window *window, const char *driver, cairn_error *error)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (driver) {
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, driver, SDL_HINT_OVERRIDE);
    }
    if (SDL_Init(SDL_INIT_VIDEO) != 0) {
        return cairn_fail(error, CAIRN_ERROR_UNSUPPORTED, "cannot open a display: %s",
                          SDL_GetError());
    }
    if (window->request.visible && driver_is_invisible()) {
        return fail_without_display(error);
    }
    return create_context(window, error);
}

static void stop(cairn_view_window *window)
{
    if (window->context) {
        SDL_GL_DeleteContext(window->context);
    }
    if (window->handle) {
        SDL_DestroyWindow(window->handle);
    }
    window->context = window->handle = NULL;
    SDL_Quit();
}

static bool start_any_way(cairn_view_window *window, cairn_error *error)
{
    if (window->request.visible) {
        return may_have_display() ? start(window, NULL, error) : fail_without_display(error);
    }
    /* Off screen first, so that a capture neither needs nor disturbs a desktop. */
    if (start(window, "offscreen", error)) {
        return true;
    }
    stop(window);
    return may_have_display() && start(window, NULL, error);
}

bool cairn_window_open(cairn_view_window *window, cairn_window_request request, cairn_log *log,
                       cairn_error *error)
{
    *window = (cairn_view_window){.request = request};
    if (!start_any_way(window, error)) {
        return false;
    }
    const char *name = (const char *)glGetString(GL_RENDERER);
    cairn_log_debug(log, "drawing with %s on %s", name, SDL_GetCurrentVideoDriver());
    window->software = strstr(name, "llvmpipe") || strstr(name, "softpipe");
    window->keymap = cairn_keymap_make(SDL_GetKeyFromScancode);
    window->renderer = cairn_renderer_create();
    window->canvas.font = cairn_font_open();
    if (!window->canvas.font) {
        cairn_log_warn(log, "the font DejaVu Sans is not installed (on Debian: fonts-dejavu-core), "
                            "so there will be no text");
    }
    if (request.visible) {
        SDL_StopTextInput();
        SDL_GL_SetSwapInterval(window->software ? 0 : 1);
    }
    return true;
}

void cairn_window_close(cairn_view_window *window)
{
    cairn_renderer_destroy(window->renderer);
    cairn_font_close(window->canvas.font);
    cairn_canvas_free(&window->canvas);
    stop(window);
}

cairn_window_metrics cairn_window_measure(const cairn_view_window *window)
{
    const cairn_window_request *request = &window->request;
    float scale = request->scale > 0 ? request->scale : 1;
    cairn_pixels pixels = {(int)(request->size.x * scale), (int)(request->size.y * scale)};
    cairn_pixels units = pixels;
    if (request->visible) {
        SDL_GL_GetDrawableSize(window->handle, &pixels.width, &pixels.height);
        SDL_GetWindowSize(window->handle, &units.width, &units.height);
    }
    const cairn_point size = {cairn_max((float)pixels.width, 1),
                              cairn_max((float)pixels.height, 1)};
    const float pixels_per_unit = size.x / cairn_max((float)units.width, 1);
    if (request->visible && request->scale == 0) {
        scale = pixels_per_unit * system_scale(SDL_GetWindowDisplayIndex(window->handle));
    }
    scale = cairn_min(scale, cairn_min(size.x / overlay_size.x, size.y / overlay_size.y));
    return (cairn_window_metrics){{(int)size.x, (int)size.y},
                                  {size.x / scale, size.y / scale},
                                  scale,
                                  pixels_per_unit / scale};
}

double cairn_window_refresh_period(const cairn_view_window *window)
{
    SDL_DisplayMode mode = {0};
    SDL_GetDesktopDisplayMode(SDL_GetWindowDisplayIndex(window->handle), &mode);
    return 1.0 / (mode.refresh_rate > 0 ? mode.refresh_rate : DEFAULT_REFRESH_RATE);
}
