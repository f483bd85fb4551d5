// What a surface is like at one pixel. One of BOX, BALL, CYLINDER and FACETS is defined. Edges are
// rounded by bending the normal, which parts flush bodies at no cost in triangles.

in vec3 offset;
in vec3 local;
in vec3 local_normal;
in vec3 creases;
flat in vec4 rotation;
flat in vec4 half_size;
flat in vec4 base_color;

struct Material {
    vec3 normal;   // in the model's frame
    float to_edge; // pixels
    float seam;    // from 0 to 1: the dark line along an edge
    float marking; // from 0 to 1: the pale pattern that shows spin
    float gloss;
};

const float NO_EDGE = 1e4;

// How much each of the values changes from one pixel to the next.
vec3 footprint(vec3 values)
{
    vec3 across = dFdx(values);
    vec3 upward = dFdy(values);
    return sqrt(across * across + upward * upward) + 1e-9;
}

// The share of a pixel over which each of the values is within `limit` of zero.
vec3 stripes(vec3 values, vec3 limit)
{
    vec3 blur = footprint(values);
    vec3 covered = min(values + 0.5 * blur, limit) - max(values - 0.5 * blur, -limit);
    return clamp(covered / blur, 0.0, 1.0);
}

// 1 on an edge, and 0 at `width` from it. Narrower than a pixel, it grows fainter, not thinner.
vec3 fringes(vec3 to_edge, float width, vec3 blur)
{
    vec3 drawn = max(vec3(width), 1.3 * blur);
    return clamp(1.0 - abs(to_edge) / drawn, 0.0, 1.0) * sqrt(width / drawn);
}

float bevel_for(float half_thickness)
{
    return min(0.11 * half_thickness, 0.07);
}

#if defined(BOX)
Material material()
{
    float bevel = bevel_for(min3(half_size.xyz));
    vec3 blur = footprint(local);
    vec3 to_edge = half_size.xyz - abs(local) + abs(local_normal) * NO_EDGE;
    return Material(local_normal + sign(local) * fringes(to_edge, bevel, blur), min3(to_edge / blur),
                  max3(fringes(to_edge, 0.3 * bevel, blur)), 0.0, 0.35);
}
#elif defined(BALL)
Material material()
{
    vec3 bands = stripes(local, vec3(0.05 * half_size.x));
    return Material(local_normal, NO_EDGE, 0.0, max(bands.x, bands.y), 1.0);
}
#elif defined(CYLINDER)
Material material()
{
    float radius = half_size.x;
    float bevel = bevel_for(min(radius, half_size.y));
    float cap = abs(local_normal.y);
    float from_axis = max(length(local.xz), 1e-9);
    vec3 to_edge = vec3(mix(half_size.y - abs(local.y), radius - from_axis, cap));
    vec3 blur = footprint(to_edge);
    vec3 outward = mix(vec3(0.0, sign(local.y), 0.0), vec3(local.x, 0.0, local.z) / from_axis, cap);
    vec3 hub_spoke_rim = stripes(vec3(from_axis, local.x, from_axis), vec3(0.2, 0.06, 0.72) * radius);
    return Material(local_normal + outward * fringes(to_edge, bevel, blur), to_edge.x / blur.x,
                  fringes(to_edge, 0.3 * bevel, blur).x,
                  cap * max(hub_spoke_rim.x, hub_spoke_rim.y * hub_spoke_rim.z), 0.6);
}
#else
Material material()
{
    vec3 blur = footprint(creases);
    float width = clamp(0.02 * length(local), 1e-6, 0.012);
    return Material(gl_FrontFacing ? local_normal : -local_normal, min3(creases / blur),
                  0.6 * max3(fringes(creases, width, blur)), 0.0, 0.35);
}
#endif
