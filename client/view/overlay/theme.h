/* The overlay's inks, type and spacing. Sizes are in points. */
#pragma once

#include "client/view/overlay/canvas.h"

#define CAIRN_INK_PANEL 0x171c26e8U
#define CAIRN_INK_TEXT 0xf1f4f9ffU
#define CAIRN_INK_MUTED 0x9ba7baffU
#define CAIRN_INK_WELL 0xffffff12U /* behind a graph or a key */
#define CAIRN_INK_GOOD 0x55d68fffU
#define CAIRN_INK_AWAKE 0xf6b14effU
#define CAIRN_INK_ASLEEP 0x8fb6f0ffU
#define CAIRN_INK_BAD 0xff6259ffU

#define CAIRN_MARGIN 14.0f  /* around panels */
#define CAIRN_PADDING 14.0f /* within them */
#define CAIRN_CORNER 10.0f

#define CAIRN_TYPE_LABEL ((cairn_text_style){.size = 11, .ink = CAIRN_INK_MUTED})
#define CAIRN_TYPE_BODY ((cairn_text_style){.size = 12, .ink = CAIRN_INK_TEXT})
#define CAIRN_TYPE_TITLE                                                                           \
    ((cairn_text_style){.size = 13, .ink = CAIRN_INK_TEXT, .weight = CAIRN_FONT_BOLD})

static inline cairn_ink cairn_ink_faded(cairn_ink ink, float opacity)
{
    return (ink & ~0xffU) | (uint32_t)((float)(ink & 0xff) * cairn_clamp(opacity, 0, 1));
}

static inline cairn_text_style cairn_type_inked(cairn_text_style style, cairn_ink ink)
{
    style.ink = ink;
    return style;
}

static inline cairn_text_style cairn_type_placed(cairn_text_style style, cairn_align align,
                                                 float max_width)
{
    style.align = align;
    style.max_width = max_width;
    return style;
}
