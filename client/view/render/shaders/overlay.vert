// One mark of the overlay: a turned rectangle, in pixels from the top left corner.

layout(location = 0) in vec4 box;  // centre and half size
layout(location = 1) in vec4 turn; // xy: the direction of its width; zw: its glyph's corner
layout(location = 2) in float corner_radius;
layout(location = 3) in uint packed_ink;

uniform vec2 window;

out vec2 within; // pixels from its centre
flat out vec3 outline; // half size and corner radius
flat out vec2 glyph;
flat out vec4 ink;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float fringe = turn.z < 0.0 ? 1.0 : 0.0;
    within = corner * (box.zw + fringe);
    outline = vec3(box.zw, corner_radius);
    glyph = turn.zw;
    ink = vec4((uvec4(packed_ink) >> uvec4(24, 16, 8, 0)) & 255u) / 255.0;
    vec2 place = box.xy + within.x * turn.xy + within.y * vec2(-turn.y, turn.x);
    gl_Position = vec4((place / window * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
