#version 450

layout(binding = 0) uniform sampler2D light;

layout(location = 0) out vec4 out_light;

// One pixel of the sun mustn't flicker over a wide patch.
const float BRIGHTEST = 12.0;

// The mean of four by four texels.
void main() {
    vec2 texel = 1.0 / vec2(textureSize(light, 0)), middle = gl_FragCoord.xy * 4.0 * texel;
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 way = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
        sum += clamp(textureLod(light, middle + way * texel, 0.0).rgb, 0.0, BRIGHTEST);
    }
    out_light = vec4(sum / 4.0, 1.0);
}
