// Fills a sprite with a glyph, or with a rounded rectangle.

uniform sampler2D atlas;

in vec2 within;
flat in vec3 outline;
flat in vec2 glyph;
flat in vec4 color;
out vec4 pixel;

void main()
{
    vec2 beyond = abs(within) - outline.xy + outline.z;
    float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - outline.z;
    float shape = clamp(0.5 - outside, 0.0, 1.0);
    ivec2 texel = clamp(ivec2(glyph + within + outline.xy), ivec2(0), textureSize(atlas, 0) - 1);
    // Pale text on a dark panel looks thin unless its partial coverage is raised.
    float letter = pow(texelFetch(atlas, texel, 0).r, 0.8);
    pixel = vec4(color.rgb, color.a * (glyph.x < 0.0 ? shape : letter));
}
