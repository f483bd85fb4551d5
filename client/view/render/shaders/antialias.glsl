// Post-process anti-aliasing, as in Lottes's FXAA: blurs across the gradient of the luminance.

uniform sampler2D colors;

vec3 color_at(vec2 shift)
{
    return textureLod(colors, (gl_FragCoord.xy + shift) * picture.zw, 0.0).rgb;
}

vec3 antialiased_color()
{
    // Each of these is the mean of the four pixels at one corner of this one.
    vec4 corners = vec4(color_at(vec2(-0.5, -0.5)).g, color_at(vec2(0.5, -0.5)).g,
                        color_at(vec2(-0.5, 0.5)).g, color_at(vec2(0.5, 0.5)).g);
    vec2 slope = vec2(dot(corners, vec4(-1, 1, -1, 1)), dot(corners, vec4(-1, -1, 1, 1)));
    vec2 along = vec2(-slope.y, slope.x) / (length(slope) + 0.04);
    return 0.5 * (color_at(0.8 * along) + color_at(-0.8 * along));
}
