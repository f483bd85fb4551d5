#include "client/view/input/controls.h"

#include <criterion/criterion.h>

static cairn_action button(cairn_controls *controls, uint32_t type, uint8_t which, int x)
{
    const SDL_Event event = {.button = {.type = type, .button = which, .x = x, .y = 100}};
    return cairn_controls_read(controls, &event, 1);
}

static cairn_action move_to(cairn_controls *controls, int x)
{
    const SDL_Event event = {.motion = {.type = SDL_MOUSEMOTION, .x = x, .y = 100}};
    return cairn_controls_read(controls, &event, 1);
}

static cairn_action_kind key(cairn_controls *controls, uint32_t type, SDL_Keysym keysym,
                             bool repeat)
{
    const SDL_Event event = {.key = {.type = type, .repeat = repeat, .keysym = keysym}};
    return cairn_controls_read(controls, &event, 1).kind;
}

Test(controls, a_click_may_wander_a_little)
{
    cairn_controls controls = {0};
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 50).kind,
                 CAIRN_ACTION_PRESS);
    cr_assert_eq(move_to(&controls, 50 + (int)CAIRN_CLICK_SLOP).kind, CAIRN_ACTION_NONE);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, SDL_BUTTON_LEFT, 54).kind,
                 CAIRN_ACTION_CLICK);
    cr_assert_eq(move_to(&controls, 300).kind, CAIRN_ACTION_NONE);
}

Test(controls, a_drag_that_comes_back_is_no_click)
{
    cairn_controls controls = {0};
    button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 50);
    move_to(&controls, 53);
    const cairn_action out = move_to(&controls, 60);
    cr_assert(out.kind == CAIRN_ACTION_DRAG && out.drag.x == 10);
    cr_assert_eq(move_to(&controls, 50).drag.x, -10);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, SDL_BUTTON_LEFT, 50).kind,
                 CAIRN_ACTION_RELEASE);
}

Test(controls, the_other_buttons_and_shift_turn_pan_and_select)
{
    static const struct {
        uint8_t button;
        bool shift;
        cairn_action_kind drag;
    } cases[] = {{SDL_BUTTON_RIGHT, false, CAIRN_ACTION_ROTATE},
                 {SDL_BUTTON_MIDDLE, false, CAIRN_ACTION_PAN},
                 {SDL_BUTTON_LEFT, true, CAIRN_ACTION_PAN}};
    for (size_t i = 0; i < 3; i++) {
        cairn_controls controls = {0};
        key(&controls, cases[i].shift ? SDL_KEYDOWN : SDL_KEYUP,
            (SDL_Keysym){.scancode = SDL_SCANCODE_LSHIFT}, false);
        button(&controls, SDL_MOUSEBUTTONDOWN, cases[i].button, 50);
        cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, cases[i].button, 50).kind,
                     CAIRN_ACTION_SELECT);
        button(&controls, SDL_MOUSEBUTTONDOWN, cases[i].button, 50);
        cr_assert_eq(move_to(&controls, 90).kind, cases[i].drag);
        cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, cases[i].button, 90).kind,
                     CAIRN_ACTION_NONE);
    }
}

Test(controls, a_second_button_does_not_disturb_a_drag)
{
    cairn_controls controls = {0};
    button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 50);
    move_to(&controls, 90);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_RIGHT, 90).kind,
                 CAIRN_ACTION_NONE);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, SDL_BUTTON_RIGHT, 90).kind,
                 CAIRN_ACTION_NONE);
    cr_assert_eq(move_to(&controls, 95).kind, CAIRN_ACTION_DRAG);
}

Test(controls, losing_the_focus_lets_go_of_everything)
{
    cairn_controls controls = {0};
    key(&controls, SDL_KEYDOWN, (SDL_Keysym){.scancode = SDL_SCANCODE_W}, false);
    button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 50);
    cr_assert_eq(cairn_controls_push(&controls).z, 1);
    const SDL_Event lost = {.window = {SDL_WINDOWEVENT, .event = SDL_WINDOWEVENT_FOCUS_LOST}};
    cr_assert_eq(cairn_controls_read(&controls, &lost, 1).kind, CAIRN_ACTION_RELEASE);
    cr_assert(vec3_is_zero(cairn_controls_push(&controls)));
}

Test(controls, a_held_key_repeats_steps_but_not_toggles)
{
    cairn_controls controls = {0};
    const SDL_Keysym space = {.sym = SDLK_SPACE};
    cr_assert_eq(key(&controls, SDL_KEYDOWN, space, false), CAIRN_ACTION_PAUSE);
    cr_assert_eq(key(&controls, SDL_KEYDOWN, space, true), CAIRN_ACTION_NONE);
    cr_assert_eq(key(&controls, SDL_KEYDOWN, (SDL_Keysym){.sym = SDLK_n}, true), CAIRN_ACTION_STEP);
}

Test(controls, the_shortcuts_of_the_desktop_are_left_alone)
{
    cairn_controls controls = {0};
    cr_assert_eq(key(&controls, SDL_KEYDOWN, (SDL_Keysym){.sym = SDLK_r, .mod = KMOD_LCTRL}, false),
                 CAIRN_ACTION_NONE);
    cr_assert_eq(key(&controls, SDL_KEYDOWN, (SDL_Keysym){.sym = SDLK_q, .mod = KMOD_LCTRL}, false),
                 CAIRN_ACTION_QUIT);
}

Test(controls, the_pointer_is_given_in_points)
{
    cairn_controls controls = {0};
    const SDL_Event press = {
        .button = {.type = SDL_MOUSEBUTTONDOWN, .button = SDL_BUTTON_LEFT, .x = 600, .y = 200}};
    const cairn_point pointer = cairn_controls_read(&controls, &press, 0.5f).pointer;
    cr_assert(pointer.x == 300 && pointer.y == 100);
}

Test(controls, a_player_jumps_looks_and_fires_until_escape_frees_the_pointer)
{
    cairn_controls controls = {0};
    cairn_controls_set_playing(&controls, true);
    const SDL_Keysym space = {SDL_SCANCODE_SPACE, SDLK_SPACE};
    cr_assert_eq(key(&controls, SDL_KEYDOWN, space, false), CAIRN_ACTION_JUMP);
    const SDL_Event nudge = {.motion = {.type = SDL_MOUSEMOTION, .xrel = 2}};
    const cairn_action look = cairn_controls_read(&controls, &nudge, 1);
    cr_assert(look.kind == CAIRN_ACTION_ROTATE && look.drag.x > 0);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 0).kind,
                 CAIRN_ACTION_FIRE);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, SDL_BUTTON_LEFT, 0).kind, CAIRN_ACTION_NONE);

    key(&controls, SDL_KEYDOWN, (SDL_Keysym){SDL_SCANCODE_ESCAPE, SDLK_ESCAPE}, false);
    cairn_controls_set_playing(&controls, true);
    cr_assert_eq(cairn_controls_read(&controls, &nudge, 1).kind, CAIRN_ACTION_NONE);
    button(&controls, SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, 0);
    cr_assert_eq(button(&controls, SDL_MOUSEBUTTONUP, SDL_BUTTON_LEFT, 0).kind, CAIRN_ACTION_NONE);
    cr_assert(controls.locked);
}
