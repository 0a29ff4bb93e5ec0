#version 450
#include "compression.glsl"

layout(constant_id = 0) const int SAMPLES = 4;

layout(binding = 0) uniform sampler2DMS light;

layout(location = 0) out vec4 out_light;

void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec4 texel = texelFetch(light, ivec2(gl_FragCoord.xy), i);
        sum += vec4(compressed(texel.rgb), texel.a) / float(SAMPLES);
    }
    out_light = vec4(expanded(sum.rgb), sum.a);
}
