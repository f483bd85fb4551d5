#include "client/view/app/screenshot.h"

#include "client/cli/stop.h"
#include "common/containers/buffer.h"
#include "common/os/clock.h"
#include "common/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stb_image_write.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_SECONDS (1.0 / 30)
#define ANSWER_SECONDS                                                                             \
    2.0 /* how long a picture waits for the joints and the inspector's figures                     \
         */

static void collect(void *buffer, void *bytes, int size)
{
    cairn_buffer_append(buffer, bytes, (size_t)size);
}

static bool write_file(const char *path, cairn_bytes bytes, cairn_error *error)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int cause = file >= 0 && cairn_write_all(file, bytes.data, bytes.size) ? 0 : errno;
    if (file >= 0 && close(file) != 0 && cause == 0) {
        cause = errno;
    }
    return cause == 0 ||
           cairn_fail(error, CAIRN_ERROR_IO, "cannot write %s: %s", path, strerror(cause));
}

static bool is_for_a_picture(const char *path)
{
    const char *extension = strrchr(path, '.');
    return (extension && strcmp(extension, ".png") == 0) || !cairn_file_is_foreign(path, "\x89PNG");
}

static bool write_png(const char *path, const uint8_t *rows, cairn_pixels size, cairn_error *error)
{
    if (!is_for_a_picture(path)) {
        return cairn_fail(error, CAIRN_ERROR_IO,
                          "%s: it is not a PNG file, so it will not be replaced", path);
    }
    cairn_buffer png = {0};
    if (!stbi_write_png_to_func(collect, &png, size.width, size.height, 3, rows, 0) || png.failed) {
        cairn_out_of_memory();
    }
    const bool written = write_file(path, cairn_buffer_bytes(&png), error);
    cairn_buffer_free(&png);
    return written;
}

bool cairn_screenshot_save(cairn_view_window *window, cairn_view_session *session,
                           cairn_quality quality, const char *path, cairn_error *error)
{
    const cairn_window_metrics metrics = cairn_window_measure(window);
    const cairn_overlay overlay = cairn_session_overlay(session);
    cairn_canvas_begin(&window->canvas, metrics.points, metrics.scale);
    cairn_overlay_draw(&window->canvas, &overlay);
    cairn_renderer_draw(window->renderer, &session->scene, &session->viewpoint, metrics.pixels,
                        quality == CAIRN_QUALITY_AUTO ? CAIRN_QUALITY_HIGH : quality);
    uint8_t *rows = cairn_renderer_capture(window->renderer, &window->canvas, metrics.pixels);
    const bool saved = cairn_renderer_check(window->renderer, error) &&
                       write_png(path, rows, metrics.pixels, error);
    free(rows);
    return saved;
}

static void advance(cairn_view_session *session)
{
    cairn_session_advance(session, session->viewpoint.window, (cairn_vec3){0});
}

/* False if the user has asked the program to stop. */
static bool wait_and_advance(cairn_view_session *session, double deadline)
{
    cairn_session_wait_until(session, fmin(deadline, cairn_monotonic_seconds() + SAMPLE_SECONDS));
    advance(session);
    return !cairn_stop_requested();
}

static bool fail_as_client(cairn_view_session *session, cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "%s", cairn_client_get_info(session->client)->reason);
}

static bool fail_as_stopped(cairn_error *error)
{
    return cairn_fail(error, CAIRN_ERROR_IO, "stopped before the picture was taken");
}

static bool awaits_answers(const cairn_view_session *session)
{
    const cairn_joint_watch *watch = &session->joint_watch;
    const bool lacks_joints = watch->joints.count == 0 && (watch->request != 0 || watch->listing);
    const bool lacks_contacts = session->contacts && session->contact_watch.rounds == 0;
    return session->info.state == CAIRN_CLIENT_CONNECTED &&
           (lacks_joints || lacks_contacts ||
            cairn_body_details_awaits(&session->details, session->scene.selected));
}

/* An absent server is a failure here. Once there is a world, a lost link shows in the picture. */
static bool watch_world(cairn_view_session *session, double seconds, cairn_error *error)
{
    while (!session->frame->ready) {
        if (!wait_and_advance(session, INFINITY)) {
            return fail_as_stopped(error);
        }
        if (session->info.code != CAIRN_CLIENT_OK) {
            return fail_as_client(session, error);
        }
    }
    const double end = cairn_monotonic_seconds() + seconds;
    for (double now; (now = cairn_monotonic_seconds()) <
                     (awaits_answers(session) ? end + ANSWER_SECONDS : end);) {
        if (!wait_and_advance(session, now < end ? end : INFINITY)) {
            return fail_as_stopped(error);
        }
    }
    return true;
}

static bool seek_recording(cairn_view_session *session, double seconds, cairn_error *error)
{
    cairn_client_set_playback_paused(session->client, true);
    cairn_client_seek(session->client, seconds);
    advance(session);
    return session->info.state == CAIRN_CLIENT_PLAYING || fail_as_client(session, error);
}

bool cairn_screenshot_run(cairn_view_window *window, cairn_view_session *session,
                          const cairn_view_settings *settings, cairn_error *error)
{
    const double seconds = fmax(settings->seconds, 0);
    if (!(settings->recording ? seek_recording : watch_world)(session, seconds, error)) {
        return false;
    }
    if (session->wanted_name) {
        return cairn_fail(error, CAIRN_ERROR_NOT_FOUND, "no body is named \"%s\"",
                          session->wanted_name);
    }
    cairn_session_frame(session);
    return cairn_screenshot_save(window, session, settings->quality, settings->screenshot, error);
}
