#version 450

layout(binding = 0) uniform sampler2D light;

layout(location = 0) out vec4 out_light;

void main() {
    out_light = texelFetch(light, ivec2(gl_FragCoord.xy), 0);
}
