#include "client/view/input/controls.h"

#include "common/containers/array.h"

#define SHIFT_SPEEDUP 4.0f /* with Shift */
#define LOOK_GAIN 0.5f     /* points of a drag, for each count of a locked mouse */
#define SEEK_SECONDS 5.0f

/* By their place on the keyboard, whatever its layout. */
static const struct {
    SDL_Scancode key;
    cairn_vec3 push;
} held_keys[] = {
    {SDL_SCANCODE_LSHIFT, {0, 0, 0}}, {SDL_SCANCODE_RSHIFT, {0, 0, 0}},
    {SDL_SCANCODE_W, {0, 0, 1}},      {SDL_SCANCODE_S, {0, 0, -1}},
    {SDL_SCANCODE_D, {1, 0, 0}},      {SDL_SCANCODE_A, {-1, 0, 0}},
    {SDL_SCANCODE_E, {0, 1, 0}},      {SDL_SCANCODE_Q, {0, -1, 0}},
};

enum {
    SHIFT_KEYS = 3 /* the bits of the first two above */
};

/* By what they type. A letter must also be listed in keymap.c, which finds it a key. */
static const struct {
    SDL_Keycode key;
    cairn_action_kind kind;
    float amount;
    bool repeats;
} bindings[] = {
    {SDLK_SPACE, .kind = CAIRN_ACTION_PAUSE},
    {SDLK_n, CAIRN_ACTION_STEP, .repeats = true},
    {SDLK_PERIOD, CAIRN_ACTION_STEP, .repeats = true},
    {SDLK_r, .kind = CAIRN_ACTION_RESET},
    {SDLK_x, .kind = CAIRN_ACTION_EXPLODE},
    {SDLK_DELETE, .kind = CAIRN_ACTION_REMOVE},
    {SDLK_BACKSPACE, .kind = CAIRN_ACTION_REMOVE},
    {SDLK_HOME, .kind = CAIRN_ACTION_FRAME},
    {SDLK_v, .kind = CAIRN_ACTION_FRAME},
    {SDLK_f, .kind = CAIRN_ACTION_FOLLOW},
    {SDLK_c, .kind = CAIRN_ACTION_SWITCH_CAMERA},
    {SDLK_LEFT, CAIRN_ACTION_SEEK, -SEEK_SECONDS, true},
    {SDLK_RIGHT, CAIRN_ACTION_SEEK, SEEK_SECONDS, true},
    {SDLK_DOWN, CAIRN_ACTION_SPEED, 0.5f, false},
    {SDLK_UP, CAIRN_ACTION_SPEED, 2, false},
    {SDLK_i, .kind = CAIRN_ACTION_INTERPOLATION},
    {SDLK_j, .kind = CAIRN_ACTION_JOINTS},
    {SDLK_t, .kind = CAIRN_ACTION_TINT},
    {SDLK_l, .kind = CAIRN_ACTION_LABELS},
    {SDLK_k, .kind = CAIRN_ACTION_CONTACTS},
    {SDLK_g, .kind = CAIRN_ACTION_TRUE_POSE},
    {SDLK_TAB, .kind = CAIRN_ACTION_PANELS},
    {SDLK_h, .kind = CAIRN_ACTION_HELP},
    {SDLK_F1, .kind = CAIRN_ACTION_HELP},
    {SDLK_SLASH, .kind = CAIRN_ACTION_HELP},
    {SDLK_QUESTION, .kind = CAIRN_ACTION_HELP},
    {SDLK_ESCAPE, .kind = CAIRN_ACTION_DISMISS},
    {SDLK_F11, .kind = CAIRN_ACTION_FULL_SCREEN},
    {SDLK_F12, .kind = CAIRN_ACTION_SCREENSHOT},
};

static cairn_action act(const cairn_controls *controls, cairn_action_kind kind, float amount)
{
    return (cairn_action){kind, controls->pointer, .amount = amount};
}

static uint32_t held_key_bit(SDL_Scancode key)
{
    for (size_t i = 0; i < CAIRN_COUNT_OF(held_keys); i++) {
        if (held_keys[i].key == key) {
            return 1U << i;
        }
    }
    return 0;
}

static cairn_action read_key(cairn_controls *controls, const SDL_KeyboardEvent *event)
{
    const SDL_Keysym key = event->keysym;
    if (key.mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)) {
        /* The others are the desktop's shortcuts: Ctrl+R must not reset a shared world. */
        const bool quit =
            controls->keymap ? key.scancode == controls->keymap->quit : key.sym == SDLK_q;
        return act(controls, quit ? CAIRN_ACTION_QUIT : CAIRN_ACTION_NONE, 0);
    }
    const uint32_t bit = held_key_bit(key.scancode);
    controls->held_keys |= bit;
    const SDL_Keycode meaning = cairn_keymap_translate(controls->keymap, key);
    if (controls->playing && meaning == SDLK_SPACE) {
        return act(controls, CAIRN_ACTION_JUMP, 0);
    }
    controls->locked &= meaning != SDLK_ESCAPE;
    for (size_t i = 0; bit == 0 && i < CAIRN_COUNT_OF(bindings); i++) {
        if (bindings[i].key == meaning && (bindings[i].repeats || !event->repeat)) {
            return act(controls, bindings[i].kind, bindings[i].amount);
        }
    }
    return (cairn_action){0};
}

static bool is_plain_left(const cairn_controls *controls)
{
    return controls->button == SDL_BUTTON_LEFT && !controls->shifted;
}

static cairn_action read_press(cairn_controls *controls, uint8_t button)
{
    if (controls->locked) {
        return act(controls, button == SDL_BUTTON_LEFT ? CAIRN_ACTION_FIRE : CAIRN_ACTION_NONE, 0);
    }
    if (controls->button != 0 || button > SDL_BUTTON_RIGHT) {
        return (cairn_action){0};
    }
    controls->button = button;
    controls->shifted = controls->held_keys & SHIFT_KEYS;
    controls->anchor = controls->pointer;
    controls->dragging = false;
    return act(controls, is_plain_left(controls) ? CAIRN_ACTION_PRESS : CAIRN_ACTION_NONE, 0);
}

static cairn_action read_release(cairn_controls *controls, uint8_t button)
{
    if (button == 0 || button != controls->button) {
        return (cairn_action){0};
    }
    const bool left = is_plain_left(controls);
    controls->button = 0;
    if (controls->dragging) {
        return act(controls, left ? CAIRN_ACTION_RELEASE : CAIRN_ACTION_NONE, 0);
    }
    if (left && controls->playing) {
        controls->locked = true;
        return (cairn_action){0};
    }
    return act(controls, left ? CAIRN_ACTION_CLICK : CAIRN_ACTION_SELECT, 0);
}

static cairn_action read_motion(cairn_controls *controls)
{
    const cairn_point drag = {controls->pointer.x - controls->anchor.x,
                              controls->pointer.y - controls->anchor.y};
    controls->dragging |= hypotf(drag.x, drag.y) > CAIRN_CLICK_SLOP;
    if (controls->button == 0 || !controls->dragging) {
        return (cairn_action){0};
    }
    controls->anchor = controls->pointer;
    const cairn_action_kind kind = is_plain_left(controls)                ? CAIRN_ACTION_DRAG
                                   : controls->button == SDL_BUTTON_RIGHT ? CAIRN_ACTION_ROTATE
                                                                          : CAIRN_ACTION_PAN;
    return (cairn_action){kind, controls->pointer, drag, 0};
}

static cairn_action read_look(const cairn_controls *controls, const SDL_MouseMotionEvent *event)
{
    const cairn_point drag = {(float)event->xrel * LOOK_GAIN, (float)event->yrel * LOOK_GAIN};
    return (cairn_action){CAIRN_ACTION_ROTATE, controls->pointer, drag, 0};
}

/* The releases will go to another window, so nothing may stay held. */
static cairn_action lose_focus(cairn_controls *controls)
{
    controls->held_keys = 0;
    controls->dragging = true;
    return read_release(controls, controls->button);
}

static void move_pointer(cairn_controls *controls, int x, int y, float points_per_unit)
{
    controls->pointer = (cairn_point){(float)x * points_per_unit, (float)y * points_per_unit};
}

cairn_action cairn_controls_read(cairn_controls *controls, const SDL_Event *event,
                                 float points_per_unit)
{
    switch (event->type) {
    case SDL_QUIT:
        return act(controls, CAIRN_ACTION_QUIT, 0);
    case SDL_KEYDOWN:
        return read_key(controls, &event->key);
    case SDL_KEYUP:
        controls->held_keys &= ~held_key_bit(event->key.keysym.scancode);
        return (cairn_action){0};
    case SDL_MOUSEBUTTONDOWN:
        move_pointer(controls, event->button.x, event->button.y, points_per_unit);
        return read_press(controls, event->button.button);
    case SDL_MOUSEBUTTONUP:
        return read_release(controls, event->button.button);
    case SDL_MOUSEMOTION:
        if (controls->locked) {
            return read_look(controls, &event->motion);
        }
        move_pointer(controls, event->motion.x, event->motion.y, points_per_unit);
        return read_motion(controls);
    case SDL_MOUSEWHEEL:
        return act(controls, CAIRN_ACTION_ZOOM, event->wheel.preciseY);
    case SDL_WINDOWEVENT:
        return event->window.event == SDL_WINDOWEVENT_FOCUS_LOST ? lose_focus(controls)
                                                                 : (cairn_action){0};
    default:
        return (cairn_action){0};
    }
}

void cairn_controls_set_playing(cairn_controls *controls, bool playing)
{
    if (playing != controls->playing) {
        controls->playing = controls->locked = playing;
    }
}

cairn_vec3 cairn_controls_push(const cairn_controls *controls)
{
    cairn_vec3 push = {0};
    for (size_t i = 0; i < CAIRN_COUNT_OF(held_keys); i++) {
        if (controls->held_keys & 1U << i) {
            push = vec3_add(push, held_keys[i].push);
        }
    }
    return vec3_scale(push, controls->held_keys & SHIFT_KEYS ? SHIFT_SPEEDUP : 1);
}
