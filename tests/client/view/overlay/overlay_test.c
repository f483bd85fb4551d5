#include "client/view/overlay/overlay.h"
#include "client/view/overlay/theme.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static const cairn_point smallest_window = {760, 420};

static cairn_canvas open_canvas(float scale)
{
    cairn_canvas canvas = {.font = cairn_font_open()};
    cr_assert_not_null(canvas.font, "DejaVu Sans is not installed");
    cairn_canvas_begin(&canvas, smallest_window, scale);
    return canvas;
}

static void close_canvas(cairn_canvas *canvas)
{
    cairn_font_close(canvas->font);
    cairn_canvas_free(canvas);
}

Test(canvas, long_text_is_cut_to_its_width)
{
    cairn_canvas canvas = open_canvas(1);
    const cairn_text_style style = cairn_type_placed(CAIRN_TYPE_BODY, CAIRN_ALIGN_LEFT, 60);
    const char *text = "crate Größe 積み木 and a good deal more";
    const float width = cairn_canvas_text(&canvas, (cairn_point){0, 20}, style, text);
    cr_assert(width > 45 && width <= 60);
    cr_assert_eq(cairn_canvas_line_length(&canvas, style, text), strlen("crate "));
    cr_assert_eq(cairn_canvas_line_length(&canvas, style, "fits"), 4);
    close_canvas(&canvas);
}

Test(canvas, controls_and_bad_bytes_show_as_replacements)
{
    cairn_canvas canvas = open_canvas(1);
    const float sprite = cairn_canvas_text_width(&canvas, CAIRN_TYPE_BODY, "\uFFFD");
    cr_assert_gt(sprite, 0);
    cr_assert_eq(cairn_canvas_text_width(&canvas, CAIRN_TYPE_BODY, "\n\x1b\xff\xe2\x82"),
                 4 * sprite);
    close_canvas(&canvas);
}

Test(canvas, a_dense_display_gets_larger_glyphs_in_the_same_points)
{
    cairn_canvas plain = open_canvas(1);
    cairn_canvas dense = open_canvas(2);
    const float width = cairn_canvas_text(&plain, (cairn_point){0}, CAIRN_TYPE_BODY, "Hello");
    const float dense_width = cairn_canvas_text(&dense, (cairn_point){0}, CAIRN_TYPE_BODY, "Hello");
    cr_assert_float_eq(dense_width, width, 2);
    cr_assert_float_eq(dense.sprites.items[0].half_size.y, 2 * plain.sprites.items[0].half_size.y,
                       1);
    close_canvas(&plain);
    close_canvas(&dense);
}

Test(font, a_full_atlas_starts_afresh_in_the_next_frame)
{
    cairn_font *font = cairn_font_open();
    uint16_t size = 200;
    while (cairn_font_glyph(font, 'M', CAIRN_FONT_BOLD, size).width > 0) {
        cr_assert_lt(++size, 400);
    }
    cairn_font_begin_frame(font);
    cr_assert_gt(cairn_font_glyph(font, 'M', CAIRN_FONT_BOLD, size).width, 0);
    cairn_font_close(font);
}

Test(overlay, every_state_has_its_own_word)
{
    static const struct {
        cairn_client_info info;
        cairn_client_frame frame;
        const char *title;
    } cases[] = {
        {{.state = CAIRN_CLIENT_CONNECTING}, {.ready = false}, "Connecting"},
        {{.state = CAIRN_CLIENT_RECONNECTING}, {.ready = false}, "Connecting"},
        {{.state = CAIRN_CLIENT_RECONNECTING}, {.ready = true}, "Reconnecting"},
        {{.state = CAIRN_CLIENT_REFUSED}, {.ready = false}, "Refused"},
        {{.state = CAIRN_CLIENT_CONNECTED}, {.ready = false}, "Loading the world"},
        {{.state = CAIRN_CLIENT_CONNECTED}, {.ready = true}, "View only"},
        {{CAIRN_CLIENT_CONNECTED, .can_command = true}, {.ready = true, .held = true}, "Live"},
        {{CAIRN_CLIENT_CONNECTED, .silence = 1}, {.ready = true, .held = true}, "Stalled"},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(cases); i++) {
        cr_assert_str_eq(cairn_connection_label_of(&cases[i].info, &cases[i].frame).title,
                         cases[i].title);
    }
}

static void assert_within_window(const cairn_canvas *canvas)
{
    cr_assert_gt(canvas->sprites.count, 100);
    for (uint32_t i = 0; i < canvas->sprites.count; i++) {
        const cairn_sprite *sprite = &canvas->sprites.items[i];
        cr_assert_leq(fabsf(sprite->centre.x - canvas->size.x / 2) + sprite->half_size.x,
                      canvas->size.x / 2);
        cr_assert_leq(fabsf(sprite->centre.y - canvas->size.y / 2) + sprite->half_size.y,
                      canvas->size.y / 2);
    }
}

Test(overlay, stays_within_the_smallest_window_whatever_the_server_says)
{
    char endless[600] = {0};
    memset(endless, 'W', sizeof endless - 1);
    cairn_fixture world = {.frame = {.tick = UINT32_MAX, .awake_count = 1000000, .paused = true}};
    cairn_fixture_add(&world, endless, cairn_fixture_box(1, 1, 1), (cairn_client_vector){0});
    const cairn_graph_history history = {.count = CAIRN_GRAPH_HISTORY_LENGTH};
    const cairn_client_motion motion = {.velocity = {1e300, -1e300, 0}};
    cairn_canvas canvas = open_canvas(1);
    for (unsigned i = 0; i < 2 * (CAIRN_CLIENT_PLAYING + 1); i++) {
        const cairn_client_info info = {i / 2,       .reason = endless, .source = endless,
                                        .stalls = 1, .speed = 1,        .can_command = true};
        const cairn_overlay overlay = {&info,
                                       &world.frame,
                                       &history,
                                       .selected = world.bodies,
                                       .motion = &motion,
                                       .notice = endless,
                                       .hints = true,
                                       .help = i % 2 > 0,
                                       .panels = true};
        cairn_canvas_begin(&canvas, smallest_window, 1);
        cairn_overlay_draw(&canvas, &overlay);
        assert_within_window(&canvas);
    }
    close_canvas(&canvas);
}

static uint32_t glyphs_of_labels(const cairn_fixture *world, cairn_label_choice labels)
{
    const cairn_viewpoint viewpoint = cairn_fixture_viewpoint((cairn_position){0}, 20);
    const cairn_client_info info = {CAIRN_CLIENT_CONNECTED};
    cairn_canvas canvas = open_canvas(1);
    cairn_overlay_draw(
        &canvas, &(cairn_overlay){&info, &world->frame, .viewpoint = &viewpoint, .labels = labels});
    uint32_t glyphs = 0;
    for (uint32_t i = 0; i < canvas.sprites.count; i++) {
        glyphs += canvas.sprites.items[i].atlas.x >= 0;
    }
    close_canvas(&canvas);
    return glyphs;
}

Test(overlay, labels_name_players_or_all_and_the_nearer_hides_the_farther)
{
    cairn_fixture world = {0};
    const cairn_client_shape box = cairn_fixture_box(1, 1, 1);
    cairn_fixture_add(&world, "player.ann", box, (cairn_client_vector){-4, 0, 0});
    world.definitions[0].owner = "ann";
    world.definitions[0].character = true;
    cairn_fixture_add(&world, "hidden", box, (cairn_client_vector){0, 0, -3});
    cairn_fixture_add(&world, "ball", box, (cairn_client_vector){0, 0, 0});
    cairn_fixture_add(&world, "behind", box, (cairn_client_vector){3, 0, 30});
    world.frame.ready = true;
    cr_assert_eq(glyphs_of_labels(&world, CAIRN_LABELS_PLAYERS), strlen("ann"));
    cr_assert_eq(glyphs_of_labels(&world, CAIRN_LABELS_ALL), strlen("ann") + strlen("ball"));
    cr_assert_eq(glyphs_of_labels(&world, CAIRN_LABELS_NONE), 0);
}
