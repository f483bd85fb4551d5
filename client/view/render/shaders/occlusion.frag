// Screen-space ambient occlusion: the mean of max(n·v / |v| - bias, 0) over the offsets v to nearby
// depth samples, faded with distance. The samples lie on a golden-angle spiral that rotates from
// pixel to pixel in a 4 × 4 pattern, which composite.frag averages away.

uniform sampler2D depths;
in vec2 point;
out vec4 pixel; // r: the open share; g: the depth, in viewing distances

const int SAMPLES = 12;
const float REACH = 0.055; // viewing distances
const float GOLDEN_ANGLE = 2.39996;

vec3 place_at(ivec2 texel)
{
    texel = clamp(texel, ivec2(0), ivec2(picture.xy) - 1);
    float stored = texelFetch(depths, texel, 0).r;
    float depth = lens.x * lens.y / (lens.y - stored * (lens.y - lens.x));
    return view_ray((vec2(texel) + 0.5) * picture.zw * 2.0 - 1.0) * depth;
}

// Along the surface. Of the two neighbours, the nearer is the likelier to be on it.
vec3 tangent(ivec2 texel, vec3 centre, ivec2 step)
{
    vec3 ahead = place_at(texel + step) - centre;
    vec3 behind = centre - place_at(texel - step);
    float ahead_size = dot(ahead, ahead);
    float behind_size = dot(behind, behind);
    return behind_size == 0.0 || (ahead_size > 0.0 && ahead_size < behind_size) ? ahead : behind;
}

void main()
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec3 centre = place_at(texel);
    vec3 normal = normalize(cross(tangent(texel, centre, ivec2(1, 0)),
                                  tangent(texel, centre, ivec2(0, 1))));
    float depth = dot(centre, view_forward.xyz);
    float reach = REACH * lens.z;
    float pixels = min(reach / (depth * length(view_up.xyz)), 0.3) * 0.5 * picture.y;

    int phase = (texel.x & 3) * 4 + (texel.y & 3);
    float angle = float(phase) * GOLDEN_ANGLE * float(SAMPLES);
    vec2 heading = vec2(cos(angle), sin(angle));
    const mat2 TURN = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    float hidden = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        float share = (float(i) + (float(phase * 7 & 15) + 0.5) / 16.0) / float(SAMPLES);
        vec3 toward = place_at(texel + ivec2(round(heading * (1.5 + share * pixels)))) - centre;
        float size = length(toward) + 1e-9;
        hidden += max(dot(toward, normal) / size - 0.08, 0.0) *
                  (1.0 - smoothstep(0.5 * reach, 1.6 * reach, size));
        heading = TURN * heading;
    }
    pixel = vec4(exp2(-5.6 * hidden / float(SAMPLES)), depth / lens.z, 0.0, 1.0);
}
