// Applies the ambient occlusion to the lit picture, through a depth-aware 4 × 4 blur.

uniform sampler2D colors;
uniform sampler2D occlusion;
out vec4 pixel;

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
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
    vec4 color = texelFetch(colors, texel, 0);
    float light = mix(1.0, sum.x / sum.y, color.a);
    pixel = vec4(color.rgb * pow(light, 1.0 / 2.2), 1.0);
}
