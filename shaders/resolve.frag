#version 450

layout(constant_id = 0) const int SAMPLES = 4;

layout(binding = 0) uniform sampler2DMS light;

layout(location = 0) out vec4 out_light;

// The tone curve is close to x / (x + this).
const float MIDDLE_GREY = 0.25;

// Averages the samples much as they will be seen, so that a bright one can't swamp an edge.
void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec3 texel = max(texelFetch(light, ivec2(gl_FragCoord.xy), i).rgb, 0.0);
        sum += vec4(texel, 1.0) / (texel.g + MIDDLE_GREY);
    }
    out_light = vec4(sum.rgb / sum.a, 1.0);
}
