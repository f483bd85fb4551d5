// Put in front of every shader. Places are offsets from the eye, on the world's axes, in metres.
// The web viewer shares the fragment shaders, with its own client/web/viewer/render/frame.glsl.

// render/uniforms.c fills this layout.
layout(std140) uniform Frame {
    mat4 to_clip;
    mat4 to_shadow[2];  // into each cascade's clip space
    vec4 view_right;    // scaled to reach the edge of the picture at a depth of 1, as is the next
    vec4 view_up;
    vec4 view_forward;
    vec4 to_sun;
    vec4 grid;          // xyz: the eye's place on the grid; w: the finest spacing
    vec4 lens;          // near, far, the viewing distance, and the distance that haze hides
    vec4 shadow_texel;  // xy: each cascade's, in metres; z: in texture coordinates; w: grid zoom
    vec4 picture;       // xy: its size in pixels; zw: one over that
};

vec3 rotate(vec4 q, vec3 v)
{
    vec3 twice_cross = 2.0 * cross(q.xyz, v);
    return v + q.w * twice_cross + cross(q.xyz, twice_cross);
}

// Through a point of the picture, given from -1 to 1, to a depth of 1.
vec3 view_ray(vec2 point)
{
    return view_forward.xyz + point.x * view_right.xyz + point.y * view_up.xyz;
}

float min3(vec3 v)
{
    return min(v.x, min(v.y, v.z));
}

float max3(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}
