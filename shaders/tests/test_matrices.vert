#version 450
#include "report.glsl"

layout(location = 0) in mat2 m2;
layout(location = 2) in mat3 m3;
layout(location = 5) in mat4 m4;

void main() {
    mat4 inputs[] = {mat4(m2), mat4(m3), m4};
    report(floatBitsToUint(inputs[CHOSEN][gl_InstanceIndex / 8]));
}
