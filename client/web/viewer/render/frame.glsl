// Put in front of each fragment shader. The others are cairn-view's, and its frame.glsl explains
// these names.

uniform vec4 view_right;
uniform vec4 view_up;
uniform vec4 view_forward;
uniform vec4 to_sun;
uniform vec4 grid;
uniform vec4 lens;
uniform vec4 shadow_texel;
uniform vec4 picture;

#include <common>

vec3 rotate(vec4 q, vec3 v)
{
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

vec3 view_ray(vec2 point)
{
    return view_forward.xyz + point.x * view_right.xyz + point.y * view_up.xyz;
}

float min3(vec3 v)
{
    return -max3(-v);
}
