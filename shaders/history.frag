#version 450
#include "compression.glsl"

layout(binding = 0) uniform sampler2D light;

layout(location = 0) out vec4 out_light;

// It is kept compressed, so that it is filtered much as it is seen.
void main() {
    vec4 texel = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
    out_light = vec4(compressed(texel.rgb), texel.a);
}
