#version 450
#include "report.glsl"

layout(location = 0) in float f1;
layout(location = 1) in vec2 f2;
layout(location = 2) in vec3 f3;
layout(location = 3) in vec4 f4;
layout(location = 4) in int i1;
layout(location = 5) in ivec2 i2;
layout(location = 6) in ivec3 i3;
layout(location = 7) in ivec4 i4;
layout(location = 8) in uint u1;
layout(location = 9) in uvec2 u2;
layout(location = 10) in uvec3 u3;
layout(location = 11) in uvec4 u4;

void main() {
    uvec4 inputs[] = {
        floatBitsToUint(f1.xxxx), floatBitsToUint(f2.xyyy), floatBitsToUint(f3.xyzz), floatBitsToUint(f4),
        uvec4(i1), uvec4(i2.xyyy), uvec4(i3.xyzz), uvec4(i4),
        uvec4(u1), u2.xyyy, u3.xyzz, u4,
    };
    report(inputs[CHOSEN]);
}
