// The sky, the haze and the grid, for fragment shaders. Colours here are sRGB, as displayed.

const vec3 HORIZON = vec3(0.895, 0.920, 0.945);
const vec3 LOW_SKY = vec3(0.660, 0.790, 0.930);
const vec3 ZENITH = vec3(0.360, 0.540, 0.800);
const vec3 NADIR = vec3(0.560, 0.630, 0.740);

vec3 sky_color(vec3 direction)
{
    float height = max(direction.y, 0.0);
    vec3 low = mix(LOW_SKY, HORIZON, exp2(-16.0 * height));
    vec3 above = mix(ZENITH, low, exp2(-2.5 * height));
    return mix(above, NADIR, smoothstep(0.03, 0.9, -direction.y));
}

// How much of a place the haze hides. What is looked at stays clear at any zoom.
float haze_at(float distance)
{
    float depth = max(distance - lens.z, 0.0) / lens.w;
    return 1.0 - exp2(-5.0 * depth * depth - 1.5 * depth);
}

// The coverage of lines about a pixel wide, which fade before they crowd enough to shimmer.
float grid_lines(vec2 place, vec2 pixel, float spacing)
{
    vec2 to_line = abs(fract(place / spacing + 0.5) - 0.5) * spacing;
    vec2 lines = clamp(1.1 - to_line / pixel, 0.0, 1.0) * smoothstep(2.0, 14.0, spacing / pixel);
    return max(lines.x, lines.y);
}

// Each level is ten times the last. Zooming out hands each one's weight on to the next.
float grid_at(vec3 offset)
{
    vec2 place = offset.xz + grid.xz;
    vec2 pixel = max(fwidth(place), 1e-9);
    float zoom = shadow_texel.w;
    float fine = grid_lines(place, pixel, grid.w) * mix(0.45, 0.0, zoom);
    float middle = grid_lines(place, pixel, 10.0 * grid.w) * mix(1.0, 0.45, zoom);
    float coarse = grid_lines(place, pixel, 100.0 * grid.w);
    return max(fine, max(middle, coarse));
}
