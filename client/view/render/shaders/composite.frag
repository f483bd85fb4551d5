// Applies the ambient occlusion to the lit picture, through a depth-aware 4 × 4 blur. ANTIALIAS
// only anti-aliases, COMPOSITE only occludes, and ANTIALIAS_COMPOSITE does both.

uniform sampler2D occlusion;
out vec4 pixel;

float blurred_occlusion(ivec2 texel)
{
    float depth = texelFetch(occlusion, texel, 0).g;
    vec2 sum = vec2(0.0);
    for (int y = -2; y < 2; y++) {
        for (int x = -2; x < 2; x++) {
            ivec2 near = clamp(texel + ivec2(x, y), ivec2(0), ivec2(picture.xy) - 1);
            vec2 other = texelFetch(occlusion, near, 0).rg;
            float weight = 0.15 + max(1.0 - 30.0 * abs(other.g - depth) / depth, 0.0);
            sum += vec2(other.r, 1.0) * weight;
        }
    }
    return sum.x / sum.y;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(colors, texel, 0);
#ifndef COMPOSITE
    color.rgb = antialiased_color();
#endif
#ifndef ANTIALIAS
    color.rgb *= pow(mix(1.0, blurred_occlusion(texel), color.a), 1.0 / 2.2);
#endif
    pixel = vec4(color.rgb, 1.0);
}
