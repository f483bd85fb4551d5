#include "client/view/input/controls.h"

#include <criterion/criterion.h>
#include <uchar.h>

/* `letters` are what the keys from A to Z of a US keyboard type, and then its semicolon and comma.
 */
static SDL_Keycode typed(const char32_t *letters, SDL_Scancode key)
{
    if (key >= SDL_SCANCODE_A && key <= SDL_SCANCODE_Z) {
        return (SDL_Keycode)letters[key - SDL_SCANCODE_A];
    }
    return key == SDL_SCANCODE_SEMICOLON ? (SDL_Keycode)letters[26]
           : key == SDL_SCANCODE_COMMA   ? (SDL_Keycode)letters[27]
                                         : SDLK_UNKNOWN;
}

#define LAYOUT(name, letters)                                                                      \
    static SDL_Keycode name(SDL_Scancode key)                                                      \
    {                                                                                              \
        return typed(letters, key);                                                                \
    }

LAYOUT(us, U"abcdefghijklmnopqrstuvwxyz;,")
LAYOUT(colemak, U"abcsftdhuneimky;qprglvwxjzo,")
LAYOUT(dvorak, U"axje.uidchtnmbrl'poygk,qf;sw")
LAYOUT(azerty, U"qbcdefghijkl,noparstuvzxywm;")
LAYOUT(russian, U"фисвуапршолдьтщзйкыегмцчняжб")

static cairn_action_kind press(cairn_keyboard_layout *layout, SDL_Scancode key, uint16_t modifiers)
{
    const cairn_keymap keymap = cairn_keymap_make(layout);
    cairn_controls controls = {&keymap};
    const SDL_Event event = {.key = {SDL_KEYDOWN, .keysym = {key, layout(key), modifiers}}};
    const cairn_action_kind kind = cairn_controls_read(&controls, &event, 1).kind;
    cr_assert(kind == CAIRN_ACTION_NONE || vec3_is_zero(cairn_controls_push(&controls)));
    return kind;
}

static void assert_label(cairn_keyboard_layout *layout, const char *text, const char *expected)
{
    const cairn_keymap keymap = cairn_keymap_make(layout);
    char label[48];
    cairn_keymap_label(&keymap, text, label, sizeof label);
    cr_assert_str_eq(label, expected);
}

Test(keymap, every_layout_has_one_key_for_each_letter_shortcut)
{
    cairn_keyboard_layout *const layouts[] = {us, colemak, dvorak, azerty, russian};
    const cairn_action_kind wanted[] = {
        CAIRN_ACTION_STEP,          CAIRN_ACTION_RESET,    CAIRN_ACTION_EXPLODE,
        CAIRN_ACTION_FRAME,         CAIRN_ACTION_FOLLOW,   CAIRN_ACTION_SWITCH_CAMERA,
        CAIRN_ACTION_INTERPOLATION, CAIRN_ACTION_JOINTS,   CAIRN_ACTION_TINT,
        CAIRN_ACTION_HELP,          CAIRN_ACTION_QUIT,     CAIRN_ACTION_LABELS,
        CAIRN_ACTION_CONTACTS,      CAIRN_ACTION_TRUE_POSE};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        int keys[CAIRN_ACTION_COUNT] = {0};
        for (SDL_Scancode key = SDL_SCANCODE_A; key <= SDL_SCANCODE_SLASH; key++) {
            keys[press(layouts[i], key, 0)]++;
            keys[press(layouts[i], key, KMOD_LCTRL)]++;
        }
        for (size_t k = 0; k < sizeof wanted / sizeof *wanted; k++) {
            cr_assert_eq(keys[wanted[k]], 1, "layout %zu, action %d", i, wanted[k]);
        }
    }
}

Test(keymap, shortcuts_go_by_letter_and_fall_back_on_position)
{
    cr_assert_eq(press(colemak, SDL_SCANCODE_J, 0), CAIRN_ACTION_STEP);
    cr_assert_eq(press(colemak, SDL_SCANCODE_S, 0), CAIRN_ACTION_NONE);
    cr_assert_eq(press(colemak, SDL_SCANCODE_R, 0), CAIRN_ACTION_RESET);
    cr_assert_eq(press(russian, SDL_SCANCODE_N, 0), CAIRN_ACTION_STEP);
    cr_assert_eq(press(russian, SDL_SCANCODE_Q, KMOD_LCTRL), CAIRN_ACTION_QUIT);
    cr_assert_eq(press(azerty, SDL_SCANCODE_A, KMOD_LCTRL), CAIRN_ACTION_QUIT);
}

Test(keymap, the_help_names_the_keys_of_the_layout)
{
    assert_label(us, "W A S D Q E", "W A S D Q E");
    assert_label(azerty, "W A S D Q E", "Z Q S D A E");
    assert_label(azerty, "Ctrl+Q", "Ctrl+Q");
    assert_label(colemak, "W A S D R F N", "W A R S P B N");
    assert_label(russian, "W H ", "W H ");
}
