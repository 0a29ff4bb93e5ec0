#version 450
#include "uniforms.glsl"
#include "compression.glsl"
#include "tone.glsl"

layout(constant_id = 20) const bool ADAPTS = false;
layout(constant_id = 21) const bool BLOOMS = false;
layout(constant_id = 22) const bool SHARPENS = false;

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D gain;
layout(binding = 2) uniform sampler2D bloom;
layout(binding = 3) uniform sampler2D depths;

layout(location = 0) out vec4 out_colour;

// The share of all light that the lens scatters.
const float SCATTERED = 0.025;
const float DEEP_SHADE = 0.022;
// How much of the softness of averaged frames is taken back.
const float SHARPENING = 0.55;

// It never goes past its neighbours, so edges get no halos.
vec3 sharpened(vec3 texel) {
    vec3 middle = compressed(texel), sum = vec3(0.0), least = middle, most = middle;
    for (int side = 0; side < 4; side++) {
        vec2 way = vec2(side & 1, ~side & 1) * float((side & 2) - 1);
        vec3 beside = compressed(textureLod(light, (gl_FragCoord.xy + way) / vec2(textureSize(light, 0)), 0.0).rgb);
        sum += beside;
        least = min(least, beside);
        most = max(most, beside);
    }
    return expanded(clamp(middle + SHARPENING * (middle - sum / 4.0), least, most));
}

void main() {
    vec3 texel = texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb;
    gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    if (SHARPENS) texel = sharpened(texel);
    if (BLOOMS) texel = mix(texel, textureLod(bloom, gl_FragCoord.xy / 16.0 / vec2(textureSize(bloom, 0)), 0.0).rgb, SCATTERED);
    if (ADAPTS) {
        // By night an eye sees little colour, and that is blue.
        texel = mix(texel, dot(texel, vec3(0.2, 0.6, 0.2)) * vec3(0.7, 0.95, 1.5), 0.6 * stars);
        texel *= texelFetch(gain, ivec2(0), 0).r;
        // An eye also sees into shade that lies beside a bright sky.
        texel *= 1.0 + 1.0 / (1.0 + texel.g * texel.g / (DEEP_SHADE * DEEP_SHADE));
    }
    out_colour = vec4(dithered(tone_mapped(texel), gl_FragCoord.xy), 1.0);
}
