#version 450
#include "tone.glsl"

layout(constant_id = 0) const bool ADAPTS = false;
layout(constant_id = 1) const bool BLOOMS = false;

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D gain;
layout(binding = 2) uniform sampler2D bloom;

layout(location = 0) out vec4 out_colour;

// The share of all light that the lens scatters.
const float SCATTERED = 0.025;
const float DEEP_SHADE = 0.022;

void main() {
    vec3 texel = texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb;
    if (BLOOMS) texel = mix(texel, textureLod(bloom, gl_FragCoord.xy / 16.0 / vec2(textureSize(bloom, 0)), 0.0).rgb, SCATTERED);
    if (ADAPTS) {
        texel *= texelFetch(gain, ivec2(0), 0).r;
        // An eye also sees into shade that lies beside a bright sky.
        texel *= 1.0 + 1.0 / (1.0 + texel.g * texel.g / (DEEP_SHADE * DEEP_SHADE));
    }
    out_colour = vec4(dithered(tone_mapped(texel), gl_FragCoord.xy), 1.0);
}
