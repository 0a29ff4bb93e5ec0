#version 450

// The picture at a sixteenth of its size, and at a sixty-fourth.
layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D coarser;

layout(location = 0) out vec4 out_light;

// Through a tent filter, which leaves no trace of the texels.
vec3 blurred(sampler2D picture, vec2 texel) {
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 9; tap++) {
        vec2 way = vec2(tap % 3, tap / 3) - 1.0, weights = 2.0 - abs(way);
        sum += textureLod(picture, (texel + way) / vec2(textureSize(picture, 0)), 0.0).rgb * weights.x * weights.y;
    }
    return sum / 16.0;
}

void main() {
    out_light = vec4(mix(blurred(light, gl_FragCoord.xy), blurred(coarser, gl_FragCoord.xy / 4.0), 0.45), 1.0);
}
