/* The overlay's inks, type and spacing. Sizes are in points. */
#pragma once

#include "client/view/overlay/canvas.h"

#define CAIRN_RGBA_PANEL 0x171c26e8U
#define CAIRN_RGBA_TEXT 0xf1f4f9ffU
#define CAIRN_RGBA_MUTED 0x9ba7baffU
#define CAIRN_RGBA_WELL 0xffffff12U /* behind a graph or a key */
#define CAIRN_RGBA_GOOD 0x55d68fffU
#define CAIRN_RGBA_AWAKE 0xf6b14effU
#define CAIRN_RGBA_ASLEEP 0x8fb6f0ffU
#define CAIRN_RGBA_BAD 0xff6259ffU

#define CAIRN_MARGIN 14.0f  /* around panels */
#define CAIRN_PADDING 14.0f /* within them */
#define CAIRN_CORNER 10.0f

#define CAIRN_TYPE_LABEL ((cairn_text_style){.size = 11, .color = CAIRN_RGBA_MUTED})
#define CAIRN_TYPE_BODY ((cairn_text_style){.size = 12, .color = CAIRN_RGBA_TEXT})
#define CAIRN_TYPE_TITLE                                                                           \
    ((cairn_text_style){.size = 13, .color = CAIRN_RGBA_TEXT, .weight = CAIRN_FONT_BOLD})

static inline cairn_rgba cairn_rgba_faded(cairn_rgba color, float opacity)
{
    return (color & ~0xffU) | (uint32_t)((float)(color & 0xff) * cairn_clamp(opacity, 0, 1));
}

static inline cairn_text_style cairn_type_colored(cairn_text_style style, cairn_rgba color)
{
    style.color = color;
    return style;
}

static inline cairn_text_style cairn_type_placed(cairn_text_style style, cairn_align align,
                                                 float max_width)
{
    style.align = align;
    style.max_width = max_width;
    return style;
}
