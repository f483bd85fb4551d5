// One sprite of the overlay: a rotated rectangle, in pixels from the top left corner.

layout(location = 0) in vec4 box;  // centre and half size
layout(location = 1) in vec4 axis_glyph; // xy: the direction of its width; zw: its glyph's corner
layout(location = 2) in float corner_radius;
layout(location = 3) in uint packed_color;

uniform vec2 window;

out vec2 within; // pixels from its centre
flat out vec3 outline; // half size and corner radius
flat out vec2 glyph;
flat out vec4 color;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float fringe = axis_glyph.z < 0.0 ? 1.0 : 0.0;
    within = corner * (box.zw + fringe);
    outline = vec3(box.zw, corner_radius);
    glyph = axis_glyph.zw;
    color = vec4((uvec4(packed_color) >> uvec4(24, 16, 8, 0)) & 255u) / 255.0;
    vec2 place = box.xy + within.x * axis_glyph.xy + within.y * vec2(-axis_glyph.y, axis_glyph.x);
    gl_Position = vec4((place / window * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
